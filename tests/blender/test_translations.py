"""Every label and tooltip has its Chinese."""

import ast
import re
from pathlib import Path
from string import Formatter

import bpy

from obstacle_avoid import registration
from obstacle_avoid.ui import translations

CHINESE = {english: text for (_, english), text in translations.catalogues()["zh_HANS"].items()}
RIG_LABELS = "One body", "Obstacle Avoid rig"
NOT_SHOWN = {"Operator"}  # a translation context


def registered_texts():
    yield from (own.stem for own in Path(translations.__file__).parent.glob("presets/*/*/*.py"))
    for cls in registration.CLASSES:
        if issubclass(cls, bpy.types.Menu):  # its label is the preset that was chosen last
            continue
        is_operator = issubclass(cls, bpy.types.Operator)
        rna = getattr(bpy.ops.obstacle_avoid, cls.bl_idname.split(".")[1]).get_rna_type() if is_operator else cls.bl_rna
        yield from (rna.name, rna.description) if is_operator else [getattr(cls, "bl_label", "")]
        ours = [base for base in cls.__mro__ if base.__module__.startswith("obstacle_avoid")]
        for own in (
            rna.properties[name]
            for base in ours
            for name in vars(base).get("__annotations__", ())
            if name in rna.properties
        ):
            for item in (own, *getattr(own, "enum_items", ())) if own.description else ():
                yield from (item.name, item.description)


def drawn_texts(node):
    """The phrases in some code. Errors and reports name objects, and stay in English."""
    is_report = isinstance(node, ast.Call) and getattr(node.func, "attr", "") in {"report", "fullmatch"}
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if isinstance(node, ast.Raise | ast.JoinedStr) or is_report or is_docstring:
        return
    if (
        isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and re.match(r"[A-Z][a-z ]|.*\{.*\}|still ", node.value)
    ):
        yield node.value
    for child in ast.iter_child_nodes(node):
        yield from drawn_texts(child)


def all_texts():
    sources = (ast.parse(own.read_text("utf-8")) for own in Path(translations.__file__).parent.glob("*.py"))
    texts = [*registered_texts(), *RIG_LABELS, *(own for source in sources for own in drawn_texts(source))]
    return [own for own in dict.fromkeys(texts) if own and re.search("[a-z]", own)]


def test_no_text_is_missing_and_none_is_left_over():
    texts = set(all_texts())
    assert len(texts) > 300
    assert texts - NOT_SHOWN - CHINESE.keys() == set()
    assert CHINESE.keys() - texts == set()


def test_each_text_is_chinese_and_takes_the_same_values():
    for english, text in CHINESE.items():
        assert re.search("[\u4e00-\u9fff]", text), english
        assert (
            len({tuple(part[1:3] for part in Formatter().parse(own) if part[1] is not None) for own in (english, text)})
            == 1
        )
