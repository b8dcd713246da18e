"""What the sidebar's panels share."""

import re
import textwrap
from typing import Any

import bpy
from bpy.types import Object

from ..animation.car_rigs import BODY
from ..blender.properties import ObjectSettings, SceneSettings, settings_of
from ..blender.property_kinds import TRANSLATION_CONTEXT
from .base import Context
from .translations import translated


class Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Avoid"
    bl_translation_context = TRANSLATION_CONTEXT

    def form(self) -> Any:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        return layout


def fields(layout: Any, settings: ObjectSettings | SceneSettings, *groups: str, active: bool = True) -> None:
    """Each group is a block of property names. They are greyed out unless `active`."""
    for group in filter(None, groups):
        column = layout.column(align=True)
        column.active = active
        for name in group.split():
            column.prop(settings, name)


def paragraph(layout: Any, context: Context, text: str, icon: str) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.85
    width = max(16, int(context.region.width / context.preferences.system.ui_scale / 7) - 9)
    shown = translated(text)
    for index, line in enumerate(textwrap.wrap(shown, width if shown == text else width * 3 // 5)):  # wider letters
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def known_name(obj: Object) -> str:
    """Make Car calls each rig Car, so one that has not been renamed goes by its model too."""
    parts = (
        [child for child in obj.children if child.parent_bone == BODY] if re.fullmatch(r"Car(\.\d+)?", obj.name) else []
    )
    model = max(parts, key=lambda own: (len(own.children), own.dimensions.length), default=None)
    return f"{model.name} ({obj.name})" if model and not model.name.startswith("Car") else obj.name


def padlock(row: Any, actor: Object) -> None:
    row.prop(settings_of(actor), "lock_bake", text="", icon="LOCKED" if settings_of(actor).lock_bake else "UNLOCKED")
