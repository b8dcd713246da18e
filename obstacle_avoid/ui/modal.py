"""Work that runs on a window timer, and is cleaned up however it ends."""

from __future__ import annotations

from typing import Any

import bpy

from ..errors import SetupError
from .base import Busy, Context, Operator, Result, redraw_viewports
from .translations import translated

ENDING_EVENTS = ("undo_pre", "redo_pre", "save_pre", "load_pre")


class Job:
    """It lives apart from its operator, which Blender may drop without a word."""

    noun = ""
    severity: Any = "ERROR"  # of a set-up mistake that turns up while it runs

    def __init__(self, context: Context, interval: float, keys: list[tuple[str, str]]) -> None:
        """`keys` pairs an icon with what that key does, for the status bar."""
        self.is_running = True
        self._manager, self._workspace = context.window_manager, context.workspace
        self.timer = self._manager.event_timer_add(interval, window=context.window)

        def show_keys(header: Any, _: Context) -> None:
            for icon, text in keys:
                header.layout.label(text=f"    {translated(text)}", icon=icon)  # a wide key overflows its icon

        self._workspace.status_text_set(show_keys)
        for name in ENDING_EVENTS:
            getattr(bpy.app.handlers, name).append(stop_job)
        Busy.job = self

    def handle(self, operator: Operator, event: Any) -> Result:
        raise NotImplementedError

    def clean_up(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        if not self.is_running:
            return
        self.is_running, Busy.job = False, None
        self._manager.event_timer_remove(self.timer)
        self._workspace.status_text_set(None)
        for name in ENDING_EVENTS:
            getattr(bpy.app.handlers, name).remove(stop_job)
        self.clean_up()
        redraw_viewports()


def stop_job(*_: Any) -> None:
    Busy.stop()


class ModalOperator(Operator):
    def begin(self, context: Context) -> Job:
        raise NotImplementedError

    def invoke(self, context: Context, event: Any) -> Result:
        try:
            self._job = self.begin(context)
        except SetupError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Any) -> Result:
        if not self._job.is_running:
            return {"CANCELLED", "PASS_THROUGH"}
        result = {"CANCELLED"}
        try:
            if not (event.type == "ESC" and event.value == "PRESS"):
                result = self._job.handle(self, event)
        except SetupError as error:
            self.report({self._job.severity}, f"The {self._job.noun} stopped. {error}")
        finally:  # after an exception Blender does not call `cancel`
            if result & {"CANCELLED", "FINISHED"}:
                self._job.stop()
        return result

    def cancel(self, context: Context) -> None:
        self._job.stop()
