"""Long work as a generator of short steps, so that a window can show progress, and cancel by closing it."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import closing
from typing import NamedTuple, TypeVar

from ..garbage import rarely_collected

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


def advance_steps(steps: Steps[Result], should_continue: Callable[[Step], bool]) -> Result | None:
    """Take steps for as long as `goes_on` says so. Returns the result, or None if there is more to do."""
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
