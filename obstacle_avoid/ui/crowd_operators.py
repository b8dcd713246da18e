"""The operators that make a crowd, and that work on one."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Object

from ..blender.evaluation import metre_of
from ..blender.properties import settings_of
from ..blender.read.goals import members_of
from ..blender.roles import is_actor
from ..blender.scenery_roles import SceneryRoles
from ..blender.setup.areas import Area, Disc, InVolume, OnMesh
from ..blender.setup.copies import copy_settings
from ..blender.setup.scatter import Entrances, scatter
from ..errors import SetupError
from .base import Context, OnActor, Result, active_actor, needs_actor, select_only, selected_actors
from .scattering import WithEntranceFrames

AREAS = [
    ("CURSOR", "Round the Cursor", "Use the free ground round the 3D cursor", 0),
    ("MESH", "On a Mesh", "Use the free ground on or under an object's faces", 1),
    ("VOLUME", "In a Volume", "Put flyers inside a closed mesh, or an empty's cube or sphere", 2),
    ("ENTRANCES", "At Entrances", "Let the copies appear one by one at the objects of a collection", 3),
]
GROUPS = [
    ("GOAL", "Goal", "The goal with its targets and stops, and what happens on arrival", 1),
    ("MOTION", "Motion", "Speed, steering, priority and the like", 2),
    ("TIMING", "Timing", "When to start, appear and arrive", 4),
    ("BODY", "Body", "The size, the forward axis and the walk cycle, which suit copies of one model only", 8),
]


class ScatterAgents(WithEntranceFrames, OnActor):
    """Place copies of the selected actors, taken in turn. They share their meshes"""

    bl_idname, bl_label = "obstacle_avoid.scatter_agents", "Scatter Agents"
    if TYPE_CHECKING:
        count: int
        area: str
        radius: float
        region: str
        entrances: str
        size_variation: float
    else:
        count: IntProperty(
            name="Count", description="Set how many copies to make", default=20, min=1, max=20_000, soft_max=500
        )
        area: EnumProperty(name="Place", description="Choose where the copies go", items=AREAS)
        radius: FloatProperty(
            name="Radius",
            description="Set the size of the area round the 3D cursor",
            default=8,
            min=1e-4,
            unit="LENGTH",
        )
        region: StringProperty(name="Object", description="Pick the mesh or the volume to fill")
        entrances: StringProperty(name="Entrances", description="Pick a collection of places to appear at")
        size_variation: FloatProperty(
            name="Size Variation",
            description="Make each larger or smaller by up to this share",
            min=0,
            max=0.5,
            subtype="FACTOR",
        )

    def invoke(self, context: Context, event: Any) -> Result:
        if not self.properties.is_property_set("radius"):
            self.radius *= metre_of(context.scene)
        return super().invoke(context, event)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        for name in ("count", "size_variation", "area"):
            layout.prop(self, name)
        if self.area == "CURSOR":
            layout.prop(self, "radius")
        elif self.area == "ENTRANCES":
            layout.prop_search(self, "entrances", bpy.data, "collections")
            layout.prop(self, "first_frame")
            layout.prop(self, "last_frame")
        else:
            layout.prop_search(self, "region", context.scene, "objects")

    def run(self, context: Context) -> None:
        context.view_layer.update()
        sources = selected_actors(context)
        where = self._entrances() if self.area == "ENTRANCES" else self._area(context, sources)
        select_only(context, scatter(context.scene, sources, self.count, where, self.size_variation))

    def _entrances(self) -> Entrances:
        collection = bpy.data.collections.get(self.entrances)
        if not (collection and collection.all_objects):
            raise SetupError(f'There is no collection "{self.entrances}" with entrances in it. Choose one')
        return Entrances(members_of(collection), *self.entrance_frames())

    def _area(self, context: Context, sources: list[Object]) -> Area:
        if self.area == "CURSOR":
            return Disc(context.scene.cursor.location, self.radius)
        if (region := context.scene.objects.get(self.region)) is None:
            raise SetupError(f'There is no object "{self.region}" to scatter by. Choose one')
        for source in sources:
            if (settings_of(source).movement == "FLY" and settings_of(source).role == "AGENT") != (
                self.area == "VOLUME"
            ):
                fix = (
                    "Set its Movement to Fly, or scatter on a mesh" if self.area == "VOLUME" else "Scatter in a volume"
                )
                raise SetupError(
                    f'"{source.name}" cannot start {"in" if self.area == "VOLUME" else "on"} "{region.name}". {fix}'
                )
        if self.area == "MESH":
            return OnMesh(region)
        if region.type == "MESH" and SceneryRoles(context.scene).role_of(region) != "IGNORE":
            raise SetupError(f'"{region.name}" is scenery, so it would shut the flyers in. Set its role to Ignore')
        return InVolume(region)


class SelectCrowd(OnActor):
    """Select the actors that share a collection with the selected ones, as the copies of one Scatter do"""

    bl_idname, bl_label = "obstacle_avoid.select_crowd", "Select Crowd"

    def run(self, context: Context) -> None:
        collections = {collection for actor in selected_actors(context) for collection in actor.users_collection}
        crowd, active = (
            {obj for collection in collections for obj in collection.objects if is_actor(obj)},
            active_actor(context),
        )
        select_only(context, [*(crowd - {active}), active])
        if hidden := len(crowd - set(context.selected_objects)):
            self.report({"WARNING"}, f"{hidden} more are hidden on this frame. Press Clear to select them too")


class CopySettings(OnActor):
    """Give the other selected actors the settings of the active one"""

    bl_idname, bl_label = "obstacle_avoid.copy_settings", "Copy Settings to Selected"
    if TYPE_CHECKING:
        groups: set[str]
    else:
        groups: EnumProperty(
            name="Copy",
            description="Choose the settings",
            items=GROUPS,
            default={"GOAL", "MOTION"},
            options={"ENUM_FLAG"},
        )

    @classmethod
    def why_disabled(cls, context: Context) -> str | None:
        return needs_actor(context) or (None if len(selected_actors(context)) > 1 else "Select other actors too")

    def run(self, context: Context) -> None:
        source, *others = selected_actors(context)
        copy_settings(context.scene, source, others, self.groups)


CLASSES = (ScatterAgents, SelectCrowd, CopySettings)
