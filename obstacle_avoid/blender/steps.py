"""Long work as a generator of short steps, so that a window can show progress, and cancel by closing it."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import NamedTuple, TypeVar

from ..garbage import rarely_collected
from ..navigation.pauses import with_pauses

Result = TypeVar("Result")
PHASES = {"read": (0.0, 0.1), "plan": (0.1, 0.15), "simulate": (0.15, 0.85), "keys": (0.85, 1.0)}  # on a progress bar


class Step(NamedTuple):
    phase: str
    done: float = 1.0  # the share of the phase
    warnings: tuple[str, ...] = ()  # that are worth cancelling for

    @property
    def overall(self) -> float:
        start, end = PHASES[self.phase]
        return start + (end - start) * self.done


Steps = Generator[Step, None, Result]


def in_slices(work: Callable[[], Result], step: Step, seconds: float | None) -> Steps[Result]:
    """Takes `step` again whenever planning has gone on for some seconds. With None, it is never paused."""
    if seconds is None:
        return work()
    resumed = deadline = 0.0

    def is_due() -> bool:
        nonlocal deadline
        # Getting back to where it was paused takes time too, which must not outweigh the new work.
        deadline = deadline or time.monotonic() + max(seconds, 2 * (time.monotonic() - resumed))
        return time.monotonic() > deadline

    pauses = with_pauses(work, is_due)
    while True:
        resumed, deadline = time.monotonic(), 0.0
        try:
            next(pauses)
        except StopIteration as stop:
            return stop.value
        yield step


def advance_steps(steps: Steps[Result], should_continue: Callable[[Step], bool]) -> Result | None:
    """Take steps for as long as `should_continue` says so. Returns the result, or None if there is more to do."""
    try:
        with rarely_collected():
            while should_continue(next(steps)):
                pass
    except StopIteration as stop:
        return stop.value
    return None


def run_steps(steps: Steps[Result], watch: Callable[[Step], None] = lambda _: None) -> Result:
    def should_continue(step: Step) -> bool:
        watch(step)
        return True

    with closing(steps):
        result = advance_steps(steps, should_continue)
    assert result is not None
    return result
