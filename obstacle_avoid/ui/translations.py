"""The interface in other languages: a file in `locales` for each, from the English text to its own."""

import tomllib
from pathlib import Path
from typing import Any

import bpy

from ..blender.property_kinds import TRANSLATION_CONTEXT

DOMAIN = "obstacle_avoid"
CONTEXTS = "*", "Operator", TRANSLATION_CONTEXT
blender: Any = bpy.app.translations


def catalogues() -> dict[str, dict[tuple[str, str], str]]:
    found = {own.stem: tomllib.loads(own.read_text("utf-8")) for own in Path(__file__).parent.glob("locales/*.toml")}
    return {
        language: {(context, english): text for english, text in texts.items() for context in CONTEXTS}
        for language, texts in found.items()
    }


def translated(template: str, *values: object) -> str:
    """For text that Blender cannot look up itself, since it is filled in or wrapped."""
    text = blender.pgettext_iface(template, TRANSLATION_CONTEXT)
    return text.format(*values) if values else text
