"""Planning that can be paused, so that a window stays alive, without every caller being a generator.

A pause is an exception. The same work is then called again from the top, and each part that was `kept` returns its
result at once, in order, up to the search that was paused. So the work must change nothing outside its kept parts, and
no cache may decide whether one is reached.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import suppress
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
Pausable = Generator[None, None, Result]
UNFINISHED = object()


class Paused(Exception):
    pass


class Part:
    def __init__(self, is_due: Callable[[], bool]) -> None:
        self.is_due, self.result, self.parts, self.reached = is_due, UNFINISHED, list[Part](), 0

    def run(self, work: Callable[[], Any]) -> None:
        token, self.reached = _running.set(self), 0
        try:
            self.result, self.parts = work(), []
        finally:
            _running.reset(token)

    def next_part(self) -> Part:
        if self.reached == len(self.parts):
            self.parts.append(Part(self.is_due))
        self.reached += 1
        return self.parts[self.reached - 1]


_running: ContextVar[Part | None] = ContextVar("running", default=None)


def with_pauses(work: Callable[[], Result], is_due: Callable[[], bool]) -> Pausable[Result]:
    """It yields at each pause. `is_due` is asked only after something new has been done."""
    whole: Any = Part(is_due)
    while True:
        with suppress(Paused):
            whole.run(work)
            return whole.result
        yield


def pause_if_due() -> None:
    if (part := _running.get()) and part.is_due():
        raise Paused


def kept(work: Callable[..., Result], *arguments: Any) -> Result:
    """Calls `work`, but not again after a pause."""
    if (whole := _running.get()) is None:
        return work(*arguments)
    part: Any = whole.next_part()
    if part.result is UNFINISHED:
        part.run(lambda: work(*arguments))
        pause_if_due()
    return part.result


def pausable(search: Callable[Arguments, Pausable[Result]]) -> Callable[Arguments, Result]:
    """Makes a plain function of a generator that yields wherever it may be paused."""

    def finish(new: Pausable[Result]) -> Result:
        steps = kept(lambda: new)  # after a pause, that is the one which is under way
        try:
            while True:
                next(steps)
                pause_if_due()
        except StopIteration as stop:
            return stop.value

    @wraps(search)
    def run(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        return kept(finish, search(*arguments, **named))

    return run
