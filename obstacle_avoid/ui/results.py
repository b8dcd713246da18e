"""The Results panel: how each actor fared in its bake."""

from typing import Any

import bpy
from bpy.types import Scene

from ..blender import changes
from ..blender.evaluation import metre_of
from ..blender.properties import settings_of
from ..blender.roles import actors_in
from ..blender.write.outcomes import outcome_of
from ..sim.report import Outcome
from .base import Busy, Context, active_actor, scene_settings
from .layout import Panel, known_name, padlock, paragraph
from .translations import translated

MAX_RESULTS = 12
# Each with its icon and its text, the worst first.
STATUSES = {
    "blocked": ("CANCEL", "blocked at {}"),
    "unreachable": ("ERROR", "unreachable at {}"),
    "waiting": ("TIME", "still waiting"),
    "moving": ("FORWARD", "still moving"),
    "arrived": ("CHECKMARK", "arrived at {}"),
}


class ResultPanel(Panel):
    bl_idname, bl_label = "OBSTACLE_AVOID_PT_results", "Results"

    @classmethod
    def poll(cls, context: Context) -> bool:
        scene: Scene = context.scene
        return not Busy.job and any(settings_of(obj).bake.outcome for obj in scene.objects)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        if changes.is_out_of_date(context.scene):
            paragraph(layout, context, "The scene has changed since this bake. Bake again", "ERROR")
        for warning in scene_settings(context).warnings.splitlines()[:3]:
            paragraph(layout, context, warning, "INFO")
        results = [(obj, outcome) for obj in actors_in(context.scene) if (outcome := outcome_of(obj))]
        results.sort(key=lambda result: (result[1].contact_frame is None, list(STATUSES).index(result[1].status)))
        column = layout.column(align=True)
        for obj, outcome in results[:MAX_RESULTS]:
            icon = STATUSES[outcome.status][0] if outcome.contact_frame is None else "ERROR"
            row, text = column.row(align=True), f"{known_name(obj)}: {verdict(outcome)}"
            row.operator("obstacle_avoid.show_result", text=text, icon=icon, translate=False).actor = obj.name
            padlock(row, obj)
        if len(results) > MAX_RESULTS:
            column.label(text=translated("and {} more that fared no worse", len(results) - MAX_RESULTS))
        if outcome := active_actor(context) and outcome_of(active_actor(context)):
            self.draw_details(layout, context, outcome)
        layout.operator("obstacle_avoid.curve_from_bake", icon="CURVE_PATH")

    def draw_details(self, layout: Any, context: Context, outcome: Outcome) -> None:
        units, column = context.scene.unit_settings, layout.column(align=True)
        for label, value in (("Distance: {}", outcome.distance), ("Least clearance: {}", outcome.least_clearance)):
            if value is not None:
                shown = bpy.utils.units.to_string(units.system, "LENGTH", value / metre_of(context.scene), precision=3)
                column.label(text=translated(label, shown))
        if outcome.blocker:
            column.label(text=translated("In its way: {}", outcome.blocker), translate=False)
        for visit in outcome.stops[:MAX_RESULTS]:
            column.label(text=stay(visit["stop"], visit["arrival_frame"], visit["departure_frame"]))


def stay(stop: int, arrival: int | None, departure: int | None) -> str:
    if arrival is None:
        return translated("Stop {}: unreachable", stop)
    if departure is None:
        return translated("Stop {}: from {}", stop, arrival)
    return translated("Stop {}: at {}" if arrival == departure else "Stop {}: {} to {}", stop, arrival, departure)


def verdict(outcome: Outcome) -> str:
    if outcome.contact_frame is not None:
        return translated("touches {} at {}", outcome.contact_object, outcome.contact_frame)
    frame = outcome.arrival_frame if outcome.stuck_frame is None else outcome.stuck_frame
    return translated(STATUSES[outcome.status][1], frame)
