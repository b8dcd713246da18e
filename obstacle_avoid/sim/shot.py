"""Everything that a simulation needs to know, as plain data.

Lengths are in scene units and positions are relative to the scenery's origin. A `Series` has a row for each frame,
or a single row if it never changes.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..collision.chassis import Footprint
from ..collision.movers import Mover
from ..collision.terrain import Scenery
from ..maths.arrays import Array

Series = Array


def at(series: Series, frame: int) -> Array:
    return series[min(frame, len(series) - 1)]


@dataclass(frozen=True, eq=False)
class Goal:
    kind: str  # FORWARD, TARGET, PATH, ANIMATION or WANDER
    points: Array = field(default_factory=lambda: np.zeros((1, 3)))  # a path's points, or else a Series
    closed: bool = False
    is_waypoints: bool = False  # every point is visited, wherever the actor starts
    is_begun: bool = False  # the actor is part of the way along already
    size: float = 0.0  # how far a solid target reaches from its origin, or how far to wander
    facing: float | None = None  # the yaw in which a car parks
    yaws: Array = field(default_factory=lambda: np.zeros(1))  # a Series of the way that an animation faces
    leader: str | None = None  # the actor that is the target


@dataclass(frozen=True, eq=False)
class ActorSpec:
    name: str
    position: Array  # the feet, or the ground under the rear axle
    yaw: float
    goal: Goal
    speed: Series
    start_speed: float
    start_frame: int  # counted from the shot's first frame
    acceleration: float
    planning: bool
    max_slope: float
    wall_distance: float
    priority: int
    seed: int

    @cached_property
    def top_speed(self) -> float:
        return float(self.speed.max())


@dataclass(frozen=True, eq=False)
class AgentSpec(ActorSpec):
    radius: float
    height: float
    step_height: float
    turn_speed: float
    flies: bool
    grounded: bool
    altitudes: tuple[float, float]


@dataclass(frozen=True)
class WheelSpec:
    ahead: float  # of the rear axle
    left: float
    height: float
    radius: float


@dataclass(frozen=True)
class SensorSpec:
    length: float
    angle: float
    ahead: float
    half_width: float
    height: float


@dataclass(frozen=True)
class SpringSpec:
    frequency: float
    damping: float
    lean: float


@dataclass(frozen=True, eq=False)
class CarSpec(ActorSpec):
    footprint: Footprint
    wheels: tuple[WheelSpec, ...]
    sensors: SensorSpec
    springs: SpringSpec
    braking: float
    cornering: float
    max_steer: float
    steer_speed: float


@dataclass(frozen=True, eq=False)
class Shot:
    scenery: Scenery
    movers: list[Mover]
    agents: list[AgentSpec]
    cars: list[CarSpec]
    first_frame: int
    frame_count: int
    fps: float
    gravity: float

    def range_of(self, actor: ActorSpec) -> float:
        """The farthest that an actor can get in this shot."""
        return actor.top_speed * self.frame_count / self.fps
