"""What the operators share: a reason for being disabled, and a set-up mistake shown as a message."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Object, Scene

from ..blender.overrides import is_local
from ..blender.properties import ObjectSettings, SceneSettings, settings_of
from ..blender.roles import actor_of, actors_of
from ..errors import SetupError

Context = Any  # the stubs make every member of a context optional
Result = Any


class Busy:
    """The preview or the bake that is running, if any. Only one may."""

    job: Any = None

    @classmethod
    def reason(cls) -> str | None:
        return f"The {cls.job.noun} is running. Press Esc to stop it" if cls.job else None

    @classmethod
    def stop(cls) -> None:
        if cls.job:
            cls.job.stop()


class Operator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def why_disabled(cls, context: Context) -> str | None:
        return None

    def run(self, context: Context) -> None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        if reason := Busy.reason() or cls.why_disabled(context):
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: Context) -> Result:
        try:
            self.run(context)
        except SetupError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class InObjectMode(Operator):
    @classmethod
    def why_disabled(cls, context: Context) -> str | None:
        return needs_object_mode(context)


class OnSelection(Operator):
    @classmethod
    def why_disabled(cls, context: Context) -> str | None:
        return needs_selection(context)


class OnActor(Operator):
    @classmethod
    def why_disabled(cls, context: Context) -> str | None:
        return needs_actor(context)


def needs_object_mode(context: Context) -> str | None:
    return None if context.mode == "OBJECT" else "Switch to Object Mode"


def needs_selection(context: Context) -> str | None:
    return needs_object_mode(context) or (None if context.selected_objects else "Select an object")


def needs_actor(context: Context) -> str | None:
    if any(actor.library for actor in selected_actors(context)):
        return "A linked actor cannot be changed. Make a library override of it"
    return needs_object_mode(context) or (None if active_actor(context) else "Select an agent or a car")


def active_actor(context: Context) -> Any:
    return actor_of(context.active_object)


def selected_actors(context: Context) -> list[Object]:
    """The active one comes first."""
    return list(dict.fromkeys(filter(None, [active_actor(context), *actors_of(context.selected_objects)])))


def chosen_objects(context: Context, selected_only: bool) -> list[Object] | None:
    if not selected_only:
        return None
    if not actors_of(context.selected_objects):
        raise SetupError("No agent or car is selected. Select one, or untick Selected Only")
    return list(context.selected_objects)


def selected_only_property() -> Any:
    return bpy.props.BoolProperty(
        name="Selected Only", description="Leave the other actors as they are", options={"SKIP_SAVE", "HIDDEN"}
    )


def from_current_frame_property() -> Any:
    return bpy.props.BoolProperty(
        name="From Current Frame", description="Keep the keys up to the playhead", options={"SKIP_SAVE", "HIDDEN"}
    )


def first_frame_for(context: Context, from_current_frame: bool) -> int | None:
    return context.scene.frame_current if from_current_frame else None


def collection_for_new(context: Context) -> Any:
    """A linked collection cannot take an object."""
    return context.collection if is_local(context.collection) else context.scene.collection


def select_only(context: Context, objects: list[Object]) -> None:
    context.view_layer.update()
    for obj in context.selected_objects:
        obj.select_set(False)
    for obj in filter(lambda obj: obj.visible_get(), objects):
        obj.select_set(True)
        context.view_layer.objects.active = obj


def redraw_viewports() -> None:
    manager: Any = bpy.context.window_manager
    for area in (area for window in manager.windows for area in window.screen.areas if area.type == "VIEW_3D"):
        area.tag_redraw()


def scene_settings(context: Context) -> SceneSettings:
    scene: Scene = context.scene
    return settings_of(scene)


def actor_settings(context: Context) -> ObjectSettings:
    """The settings of the active actor, for code that is polled on having one."""
    actor: Object = active_actor(context)
    return settings_of(actor)
