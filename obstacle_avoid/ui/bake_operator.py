"""Bake: at once from a script, and in slices with a progress bar from the panel."""

import time
from typing import TYPE_CHECKING, Any

from ..blender.bake import bake, bake_in_steps
from ..blender.steps import Step, advance_steps
from ..sim.report import Report
from .base import (
    Context,
    Operator,
    Result,
    chosen_objects,
    first_frame_for,
    from_current_frame_property,
    redraw_viewports,
    selected_only_property,
)
from .modal import Job, ModalOperator

SLICE = 0.1  # seconds of work between redraws
NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


class BakeJob(Job):
    noun = "bake"

    def __init__(self, context: Context, selected_only: bool, from_frame: int | None = None) -> None:
        self._steps = bake_in_steps(context.scene, chosen_objects(context, selected_only), from_frame, SLICE)
        self.share = 0.0
        super().__init__(context, 0.001, [("EVENT_ESC", "Cancel Bake")])

    def handle(self, operator: Operator, event: Any) -> Result:
        if event.type != "TIMER":  # an edit now would not be in the bake
            return {"PASS_THROUGH"} if event.type in NAVIGATION else {"RUNNING_MODAL"}
        deadline = time.monotonic() + SLICE

        def should_continue(step: Step) -> bool:
            self.share = step.overall
            for warning in step.warnings:
                operator.report({"WARNING"}, warning)
            return time.monotonic() < deadline

        if done := advance_steps(self._steps, should_continue):
            announce(operator, done.report)
            return {"FINISHED"}
        redraw_viewports()
        return {"RUNNING_MODAL"}

    def clean_up(self) -> None:
        self._steps.close()


def announce(operator: Operator, report: Report) -> None:
    for warning in report.warnings:
        operator.report({"WARNING"}, warning)
    operator.report({"INFO"}, f"Baked: {report.summary()}")


class Bake(ModalOperator):
    """Simulate the frame range, and key the actors' motion"""

    bl_idname, bl_label = "obstacle_avoid.bake", "Bake"
    bl_options = {"UNDO"}
    if TYPE_CHECKING:
        selected_only: bool
        from_current_frame: bool
    else:
        selected_only: selected_only_property()
        from_current_frame: from_current_frame_property()

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Keep the keys up to the playhead, and bake the rest again" if properties.from_current_frame else ""

    def begin(self, context: Context) -> Job:
        return BakeJob(context, self.selected_only, first_frame_for(context, self.from_current_frame))

    def run(self, context: Context) -> None:
        from_frame = first_frame_for(context, self.from_current_frame)
        announce(self, bake(context.scene, chosen_objects(context, self.selected_only), from_frame))
