"""One list of everything that is registered with Blender, torn down in mirror order."""

import atexit
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bpy

from .blender import changes, overrides, properties
from .blender.preview import restore_previewed
from .blender.read import cache
from .blender.write import migrations
from .cli import commands
from .ui import (
    actor_panels,
    bake_operator,
    base,
    car_operators,
    crowd_operators,
    gaits,
    operators,
    overlay,
    panels,
    preset_menus,
    preview,
    stops,
    street_operators,
    street_sketches,
    translations,
)

CLASSES = (
    *properties.CLASSES,
    *operators.CLASSES,
    *car_operators.CLASSES,
    *street_operators.CLASSES,
    *crowd_operators.CLASSES,
    *stops.CLASSES,
    *gaits.CLASSES,
    bake_operator.Bake,
    preview.Preview,
    *preset_menus.CLASSES,
    *panels.CLASSES,
    *actor_panels.CLASSES,
)
HANDLERS: list[tuple[str, Callable[..., None]]] = [
    ("load_pre", cache.drop),
    ("depsgraph_update_post", changes.record_edits),
    *((event, restore_previewed) for event in ("undo_post", "redo_post", "load_post")),
    ("load_post", migrations.after_loading),
    ("save_pre", overrides.note_set_values),
]
_teardowns: list[ExitStack] = []


def register() -> None:
    """Add the settings, operators and panels. Calling it again does nothing."""
    if _teardowns:
        return
    utils: Any = bpy.utils
    view: Any = bpy.types.SpaceView3D
    add_menu = bpy.types.VIEW3D_MT_add
    with ExitStack() as undo:
        undo.callback(cache.drop)
        undo.callback(overlay.forget)
        undo.callback(street_sketches.forget)
        for cls in CLASSES:
            utils.register_class(cls)
            undo.callback(utils.unregister_class, cls)
        for owner, group in properties.OWNERS.items():
            owner.obstacle_avoid = properties.stored(bpy.props.PointerProperty, type=group)
            undo.callback(delattr, owner, "obstacle_avoid")
        for event, handler in HANDLERS:
            getattr(bpy.app.handlers, event).append(handler)
            undo.callback(getattr(bpy.app.handlers, event).remove, handler)
        translations.blender.register(translations.DOMAIN, translations.catalogues())
        undo.callback(translations.blender.unregister, translations.DOMAIN)
        add_menu.append(panels.add_menu_entry)
        undo.callback(add_menu.remove, panels.add_menu_entry)
        utils.register_preset_path(preset_menus.FOLDER)
        undo.callback(utils.unregister_preset_path, preset_menus.FOLDER)
        for draw, stage in ((overlay.draw_lines, "POST_VIEW"), (overlay.draw_labels, "POST_PIXEL")):
            undo.callback(view.draw_handler_remove, view.draw_handler_add(draw, (), "WINDOW", stage), "WINDOW")
        undo.callback(utils.unregister_cli_command, utils.register_cli_command("obstacle_avoid", commands.run))
        undo.callback(base.Busy.stop)
        _teardowns.append(undo.pop_all())
    if not bpy.app.binary_path:
        # As a module, Blender crashes or hangs at exit if anything is still registered, or a Python driver has run.
        atexit.register(unregister)
        atexit.register(forget_drivers)


def forget_drivers() -> None:
    bpy.app.driver_namespace.clear()  # each file that is opened gets a new one


def unregister() -> None:
    atexit.unregister(unregister)
    while _teardowns:
        _teardowns.pop().close()
