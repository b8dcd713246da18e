"""What the sidebar's panels share."""

import textwrap
from typing import Any

import bpy
from bpy.types import Object

from ..blender.properties import ObjectSettings, SceneSettings, settings_of
from .base import Context


class Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Avoid"

    def form(self) -> Any:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        return layout


def fields(layout: Any, settings: ObjectSettings | SceneSettings, *groups: str) -> None:
    """Each group is a block of property names."""
    for group in groups:
        column = layout.column(align=True)
        for name in group.split():
            column.prop(settings, name)


def paragraph(layout: Any, context: Context, text: str, icon: str) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.85
    width = max(16, int(context.region.width / context.preferences.system.ui_scale / 7) - 9)
    for index, line in enumerate(textwrap.wrap(text, width)):
        column.label(text=line, icon="BLANK1" if index else icon)


def padlock(row: Any, actor: Object) -> None:
    row.prop(settings_of(actor), "lock_bake", text="", icon="LOCKED" if settings_of(actor).lock_bake else "UNLOCKED")
