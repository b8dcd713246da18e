"""The live preview: a preview session played in real time."""

import time
from typing import TYPE_CHECKING, Any

import bpy

from ..blender.preview import PreviewSession, restore_previewed
from ..blender.roles import actors_of
from ..errors import SetupError
from ..sim.simulation import Simulation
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

KEYS = [
    ("EVENT_SPACEKEY", "Pause"),
    ("EVENT_RIGHT_ARROW", "Step"),
    ("EVENT_LEFT_ARROW", "Restart"),
    ("EVENT_ESC", "Stop Preview"),
]
MAX_CATCH_UP = 0.25  # seconds. A scene that is too heavy plays slowly rather than freezing the window
SLICE = 0.5  # seconds of planning between redraws. Less shows the actors at their starts after an ordinary edit


class PreviewJob(Job):
    noun = "preview"
    severity = "WARNING"  # the user is in the middle of an edit, which a pop-up would interrupt

    def __init__(self, context: Context, selected_only: bool, from_frame: int | None = None) -> None:
        chosen = chosen_objects(context, selected_only)
        self.session = PreviewSession(context.scene, None if chosen is None else actors_of(chosen), from_frame, SLICE)
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        self.is_paused, self._clock, self._owed = False, time.monotonic(), 0.0
        self.played_at = self._clock
        self._shown: tuple[Simulation, int] | None = None
        super().__init__(context, 1 / self.session.reading.shot.fps, KEYS)

    def handle(self, operator: Operator, event: Any) -> Result:
        session = self.session
        if bpy.context.scene != session.scene:
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type == "TIMER":
            if not (session.is_planning or self.is_paused) and session.simulation.is_finished:
                return {"FINISHED"}  # a running modal would hold off autosave
            if self._holds_off_autosave():
                operator.report({"INFO"}, "The paused preview was stopped, so that Blender can autosave")
                return {"FINISHED"}
            self._play(self._frames_due())
            return {"PASS_THROUGH"}
        if event.value != "PRESS" or event.type not in {"SPACE", "RIGHT_ARROW", "LEFT_ARROW"}:
            return {"PASS_THROUGH"}
        if event.type == "SPACE":
            self.is_paused = not self.is_paused
        elif event.type == "RIGHT_ARROW":
            self.is_paused = True
            self._play(1)
        elif not session.is_planning:
            session.restart()
            self._play(0)
        redraw_viewports()
        return {"RUNNING_MODAL"}

    def clean_up(self) -> None:
        restore_previewed()

    def _holds_off_autosave(self) -> bool:
        preferences: Any = bpy.context.preferences
        if not (self.is_paused and preferences.filepaths.use_auto_save_temporary_files):
            self.played_at = time.monotonic()
        return time.monotonic() - self.played_at > 60 * preferences.filepaths.auto_save_time

    def _frames_due(self) -> int:
        before, self._clock = self._clock, time.monotonic()
        if self.is_paused:
            return 0
        due, self._owed = divmod(
            self._owed + min(self._clock - before, MAX_CATCH_UP) * self.session.reading.shot.fps, 1
        )
        return int(due)

    def _play(self, frames: int) -> None:
        """Edits wait for a plan that is under way, and frames that fall due meanwhile are not made up."""
        session, was_planning = self.session, self.session.is_planning
        if was_planning:
            session.plan_on()
        if not session.is_planning:
            session.apply_edits()
        for _ in range(0 if was_planning else frames):
            if not (session.is_planning or session.simulation.is_finished):
                session.step()
        if session.is_planning:
            redraw_viewports()
        elif self._shown != (session.simulation, session.simulation.frame):
            self._shown = session.simulation, session.simulation.frame
            session.show()
            redraw_viewports()


class Preview(ModalOperator):
    """Watch what Bake would write, while you move obstacles and change settings"""

    bl_idname, bl_label = "obstacle_avoid.preview", "Preview"
    bl_options = set()
    if TYPE_CHECKING:
        selected_only: bool
        from_current_frame: bool
    else:
        selected_only: selected_only_property()
        from_current_frame: from_current_frame_property()

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Watch what Bake from Current Frame would write" if properties.from_current_frame else ""

    def begin(self, context: Context) -> Job:
        return PreviewJob(context, self.selected_only, first_frame_for(context, self.from_current_frame))

    def execute(self, context: Context) -> Result:
        return super().execute(context) if bpy.app.background else self.invoke(context, None)

    def run(self, context: Context) -> None:
        raise SetupError("The preview needs a window. Without one, use Bake")
