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
    facing: float | None = None  # the yaw in which to end
    actor: str | None = None  # the actor that is the target, in place of `places`
    name: str = ""  # by which it is found again among others, after an edit

    @property
    def is_moving(self) -> bool:
        return self.actor is not None or len(self.places) > 1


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


Stage = Wait | GoTo | GoToNearest | Visit | FollowPath | FollowKeys | Wander | Roam
Itinerary = tuple[Stage, ...]  # the last stage never ends


def stage_on(itinerary: Itinerary, frame: int) -> Stage:
    return next(stage for stage in itinerary if not (isinstance(stage, Wait) and frame >= stage.until))
