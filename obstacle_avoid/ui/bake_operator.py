"""Bake: at once from a script, and in slices with a progress bar from the panel."""

import time
from typing import TYPE_CHECKING, Any

from ..blender.bake import bake, bake_in_steps
from ..blender.steps import Step, advance_steps
from ..sim.report import Report
from .base import Context, Operator, Result, chosen_objects, redraw_viewports, selected_only_property
from .modal import Job, ModalOperator

SLICE = 0.1  # seconds of work between redraws
NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


class BakeJob(Job):
    noun = "bake"

    def __init__(self, context: Context, selected_only: bool) -> None:
        self._steps = bake_in_steps(context.scene, chosen_objects(context, selected_only))
        self.share = 0.0
        super().__init__(context, 0.001, [("EVENT_ESC", "Cancel Bake")])

    def handle(self, operator: Operator, event: Any) -> Result:
        if event.type != "TIMER":  # an edit now would not be in the bake
            return {"PASS_THROUGH"} if event.type in NAVIGATION else {"RUNNING_MODAL"}
        deadline = time.monotonic() + SLICE

        def should_continue(step: Step) -> bool:
            self.share = step.overall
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
    else:
        selected_only: selected_only_property()

    def begin(self, context: Context) -> Job:
        return BakeJob(context, self.selected_only)

    def run(self, context: Context) -> None:
        announce(self, bake(context.scene, chosen_objects(context, self.selected_only)))
