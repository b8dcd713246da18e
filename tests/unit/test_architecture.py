import ast
import tomllib
from pathlib import Path

import pytest

import obstacle_avoid

PACKAGE = Path(obstacle_avoid.__file__).parent
CORE = ["maths", "collision", "navigation", "sim", "animation"]
LAYERS = ["errors", "garbage", "version", *CORE, "blender", "samples", "ui", "cli", "registration"]
ENTRY_POINTS = ["__init__", "__main__"]  # these may import any layer
# Inside `blender`. Its other modules are shared, and lie below all of these.
BLENDER_LAYERS = ["rigs", "write", "read", "setup", "bake", "preview", "world"]
SOURCES = sorted(PACKAGE.rglob("*.py"))


def name_of(path):
    return path.relative_to(PACKAGE).with_suffix("").parts


def imports(path):
    """Each imported name as a tuple of its parts. Relative imports are resolved, and begin with "."."""
    folder = name_of(path)[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = (".", *folder[: len(folder) - node.level + 1]) if node.level else ()
            module = node.module.split(".") if node.module else ()
            yield from ((*base, *module, alias.name) for alias in node.names)


def own_imports(path):
    return [name[1:] for name in imports(path) if name[0] == "."]


def test_every_top_level_module_has_a_layer():
    assert {name_of(path)[0] for path in SOURCES} == {*LAYERS, *ENTRY_POINTS}


def test_imports_run_one_way():
    for path in SOURCES:
        layer = name_of(path)[0]
        if layer not in ENTRY_POINTS:
            above = [name for name in own_imports(path) if name[0] not in LAYERS[: LAYERS.index(layer) + 1]]
            assert not above, f"{path} imports {above}"


def test_imports_run_one_way_inside_blender():
    def rank(name):
        return BLENDER_LAYERS.index(name[1]) if name[1] in BLENDER_LAYERS else -1

    paths = [path for path in SOURCES if name_of(path)[0] == "blender"]
    assert {name_of(path)[1] for path in paths if len(name_of(path)) > 2} <= set(BLENDER_LAYERS)
    for path in paths:
        above = [name for name in own_imports(path) if name[0] == "blender" and rank(name) > rank(name_of(path))]
        assert not above, f"{path} imports {above}"


@pytest.mark.parametrize("layer", CORE)
def test_the_core_touches_neither_blender_nor_the_clock(layer):
    used = {name[0] for path in SOURCES if name_of(path)[0] == layer for name in imports(path)}
    assert "numpy" in used
    assert not used & {"bpy", "bmesh", "gpu", "time", "random", "threading"}


def test_the_package_imports_itself_only_relatively():
    assert not [path for path in SOURCES if any(name[0] == "obstacle_avoid" for name in imports(path))]


def test_the_zip_and_the_wheel_have_one_version():
    manifest, project = (
        tomllib.loads((PACKAGE.parent / name).read_text()) for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == project["project"]["version"]
