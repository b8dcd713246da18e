import ast
import tomllib
from pathlib import Path

import pytest

import obstacle_avoid

PACKAGE = Path(obstacle_avoid.__file__).parent
LAYERS = [
    "errors",
    "garbage",
    "maths",
    "collision",
    "navigation",
    "sim",
    "scene",
    "samples",
    "files",
    "ui",
    "cli",
    "registration",
]
SOURCES = [
    path for path in sorted(PACKAGE.rglob("*.py")) if path.relative_to(PACKAGE).parts[0].removesuffix(".py") in LAYERS
]


def imports(path):
    """Each imported name, from the package's root if it is one of ours."""
    folder = path.relative_to(PACKAGE).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = list(folder[: len(folder) - node.level + 1]) if node.level else []
            yield from (".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names)


def test_imports_run_one_way():
    for path in SOURCES:
        layer = LAYERS.index(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))
        above = [name for name in imports(path) if name.split(".")[0] in LAYERS[layer + 1 :]]
        assert not above, f"{path.name} imports {above}"


@pytest.mark.parametrize("layer", ["collision", "sim"])
def test_the_core_touches_neither_blender_nor_the_clock(layer):
    used = {name.split(".")[0] for path in (PACKAGE / layer).rglob("*.py") for name in imports(path)}
    assert "numpy" in used
    assert not used & {"bpy", "bmesh", "gpu", "time", "random", "threading"}


def test_the_package_imports_itself_only_relatively():
    assert not [path for path in SOURCES if any(name.startswith("obstacle_avoid") for name in imports(path))]


def test_the_zip_and_the_wheel_have_one_version():
    manifest, project = (
        tomllib.loads((PACKAGE.parent / name).read_text()) for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == project["project"]["version"]
