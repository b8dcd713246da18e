"""What an actor is told to do, as a list of stages, and what it must head for now. Agents and cars share all of it."""

from __future__ import annotations

from dataclasses import dataclass

from ..maths.arrays import Array
from ..maths.series import Series


@dataclass(frozen=True)
class Wait:
    until: int  # a frame


@dataclass(frozen=True, eq=False)
class GoTo:
    places: Series
    size: float = 0.0  # how far a solid target reaches from its origin
    facing: Series | None = None  # the yaw in which to end
    actor: str | None = None  # the actor that is the target, in place of `places`
    name: str = ""  # by which it is found again among others, after an edit
    label: str = ""  # as the user knows it
    is_taken: Series | None = None  # by an actor that is not being baked

    @property
    def is_moving(self) -> bool:
        return self.actor is not None or len(self.places) > 1


@dataclass(frozen=True, eq=False)
class Beside(GoTo):
    """The target is a leader, to walk abreast of."""


@dataclass(frozen=True, eq=False)
class GoToNearest:
    """Along the route from the actor's start, to where the targets are on the first frame. It is chosen once."""

    targets: tuple[GoTo, ...]
    name: str = ""  # tells a collection that was edited from another one


@dataclass(frozen=True, eq=False)
class Visit:
    """Waypoints: each target in turn, halting at the last only."""

    targets: tuple[GoTo, ...]
    name: str = ""  # tells a list that was edited from another one


@dataclass(frozen=True, eq=False)
class FollowPath:
    points: Array
    is_closed: bool = False
    name: str = ""  # tells a path that was edited from another one
    is_moving: bool = False  # so it is taken to go with the floor that its follower starts on


@dataclass(frozen=True, eq=False)
class FollowKeys:
    places: Series
    yaws: Series


@dataclass(frozen=True, eq=False)
class Wander:
    centre: Array
    radius: float


@dataclass(frozen=True)
class Roam:
    """Keep going."""


@dataclass(frozen=True, eq=False)
class Stop:
    places: tuple[GoTo, ...]  # one of them is taken
    name: str = ""  # those whose stops share it share a queue
    wait: int = 0  # frames
    wait_variation: int = 0  # up to this many more
    mark: int | None = None  # the frame on which to arrive
    is_choice: bool = False  # its places are a collection's

    @property
    def has_wait(self) -> bool:
        return self.wait + self.wait_variation > 0


@dataclass(frozen=True, eq=False)
class Tour:
    """Stops in order. Which place is free depends on the other actors, so `directing` turns it into stages."""

    stops: tuple[Stop, ...]
    loops: bool = False

    def stop(self, number: int) -> Stop:
        """Numbers count on through the laps."""
        return self.stops[number % len(self.stops)]

    def is_last(self, number: int) -> bool:
        return not self.loops and number == len(self.stops) - 1


Stage = Wait | GoTo | GoToNearest | Visit | FollowPath | FollowKeys | Wander | Roam
Itinerary = tuple[Stage | Tour, ...]  # the last never ends


def stage_on(itinerary: Itinerary, frame: int) -> Stage | Tour:
    return next(stage for stage in itinerary if not (isinstance(stage, Wait) and frame >= stage.until))
