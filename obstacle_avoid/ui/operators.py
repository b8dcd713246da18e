"""The operators that set a scene up. Each only calls a function of the scene layer."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Object

from .. import samples
from ..blender.bake import clear, start_here
from ..blender.overrides import make_editable
from ..blender.properties import ACTOR_ROLES, ROLES, Role, settings_of
from ..blender.roles import Hierarchy
from ..blender.setup import markers
from ..blender.setup.agents import hierarchy_roots, make_agents
from ..blender.write import records
from ..blender.write.outcomes import outcome_of
from ..blender.write.records import check_editable
from ..samples.person import add_person, step_aside
from .base import (
    Context,
    InObjectMode,
    OnActor,
    OnSelection,
    Operator,
    active_actor,
    chosen_objects,
    collection_for_new,
    needs_actor,
    select_only,
    selected_actors,
    selected_only_property,
)


class MakeAgent(OnSelection):
    """Let each selected model walk or fly, in a capsule fitted to it"""

    bl_idname, bl_label = "obstacle_avoid.make_agent", "Make Agent"

    def run(self, context: Context) -> None:
        roots = hierarchy_roots(context.selected_objects, Hierarchy(context.scene).children)
        for root in roots:
            check_editable(root)
        make_agents(context.scene, roots)


class AddPerson(InObjectMode):
    """Add a rigged person at the 3D cursor, ready to walk and run. Each has other colours and another size"""

    bl_idname, bl_label = "obstacle_avoid.add_person", "Add Person"

    def run(self, context: Context) -> None:
        person = add_person(context.scene, collection_for_new(context))
        person.location = context.scene.cursor.location
        step_aside(context.scene, person)
        select_only(context, [*person.children, person])


class SetRole(OnSelection):
    """Give every selected object the same role"""

    bl_idname, bl_label = "obstacle_avoid.set_role", "Set Role"
    if TYPE_CHECKING:
        role: Role
    else:
        role: EnumProperty(
            name="Role", description="Choose the role to give", items=[r for r in ROLES if r[0] not in ACTOR_ROLES]
        )

    def run(self, context: Context) -> None:
        selected: list[Object] = context.selected_objects
        for obj in selected:
            check_editable(obj)
        for obj in selected:
            make_editable(obj)
            settings_of(obj).role = self.role


class AddTarget(OnActor):
    """Send the selected actors to a new target, which you can then move"""

    bl_idname, bl_label = "obstacle_avoid.add_target", "Add Target"

    def run(self, context: Context) -> None:
        select_only(context, [markers.add_target(context.scene, selected_actors(context))])


class AddPath(OnActor):
    """Send the selected actors along a new curve, which you can then edit"""

    bl_idname, bl_label = "obstacle_avoid.add_path", "Add Path"

    def run(self, context: Context) -> None:
        select_only(context, [markers.add_path(context.scene, selected_actors(context))])


class Clear(Operator):
    """Remove the bake, and give back the animation and pose from before it"""

    bl_idname, bl_label = "obstacle_avoid.clear", "Clear"
    if TYPE_CHECKING:
        selected_only: bool
    else:
        selected_only: selected_only_property()

    def run(self, context: Context) -> None:
        clear(context.scene, chosen_objects(context, self.selected_only))


class StartHere(Operator):
    """Make the selected actors start where they are shown now. Their bakes are removed, so move them and bake again"""

    bl_idname, bl_label = "obstacle_avoid.start_here", "Start Here"

    @classmethod
    def why_disabled(cls, context: Context) -> str | None:
        if reason := needs_actor(context):
            return reason
        if any(settings_of(actor).goal == "ANIMATION" for actor in selected_actors(context)):
            return "With the Animation goal, an actor starts where its own keys do"
        return None if records.is_baked(active_actor(context)) else "An actor with no bake starts where it stands"

    def run(self, context: Context) -> None:
        start_here(context.scene, selected_actors(context))


class CurveFromBake(Operator):
    """Trace the selected actors' baked motion as curves, for other rigs and cameras to follow"""

    bl_idname, bl_label = "obstacle_avoid.curve_from_bake", "Create Curve from Bake"

    @classmethod
    def why_disabled(cls, context: Context) -> str | None:
        return needs_actor(context) or (None if records.is_baked(active_actor(context)) else "Bake the actor first")

    def run(self, context: Context) -> None:
        select_only(
            context, markers.curves_from_bake(context.scene, list(filter(records.is_baked, selected_actors(context))))
        )


class ShowResult(Operator):
    """Select the actor, and jump to the frame where it got stuck, touched something or arrived"""

    bl_idname, bl_label = "obstacle_avoid.show_result", "Show Result"
    bl_options = {"INTERNAL", "UNDO"}
    if TYPE_CHECKING:
        actor: str
    else:
        actor: StringProperty(name="Actor", description="Name the actor to show")

    def run(self, context: Context) -> None:
        obj = context.scene.objects.get(self.actor)
        if obj and (outcome := outcome_of(obj)):
            select_only(context, [obj])
            frames = (outcome.stuck_frame, outcome.contact_frame, outcome.arrival_frame, context.scene.frame_current)
            context.scene.frame_set(next(frame for frame in frames if frame is not None))


class OpenSample(InObjectMode):
    """Add a sample as a new scene in this file. Your own scenes stay as they are"""

    bl_idname, bl_label = "obstacle_avoid.open_sample", "Open Sample"
    bl_options = {"UNDO"}
    if TYPE_CHECKING:
        sample: str
    else:
        sample: EnumProperty(name="Sample", description="Choose the scene to build", items=samples.menu_items())

    def run(self, context: Context) -> None:
        context.window.scene = scene = bpy.data.scenes.new("Sample")
        with context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            samples.build(self.sample, scene)
        if context.space_data and context.space_data.type == "VIEW_3D":
            context.space_data.region_3d.view_perspective = "CAMERA"


CLASSES = (
    MakeAgent,
    AddPerson,
    SetRole,
    AddTarget,
    AddPath,
    Clear,
    StartHere,
    CurveFromBake,
    ShowResult,
    OpenSample,
)
