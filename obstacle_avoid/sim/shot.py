"""Everything that a simulation needs to know, as plain data.

Lengths are in scene units, positions are relative to the scenery's origin, and frames count from the shot's first.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from ..collision.chassis import Footprint
from ..collision.moving_scenery import MovingScenery
from ..collision.terrain import Scenery
from ..collision.trailers import Trailer
from ..maths.arrays import Array
from ..maths.series import Series
from ..navigation.size_classes import SizeClasses
from ..navigation.streets.lane_graph import LaneGraph
from ..navigation.streets.stop_lines import StopLines
from .itinerary import GoTo, Itinerary
from .params import Params

LEAST_SPEED = 0.01  # sizes per second


@dataclass(frozen=True, eq=False)
class Cues:
    """When an actor is to appear, arrive and vanish."""

    entrance: int | None = None  # the frame from which it appears, once its place is free
    exits: bool = False  # at its goal
    mark: int | None = None  # the frame on which to reach that
    is_hidden: Series | None = None  # by the user's own keys


NO_CUES = Cues()


@dataclass(frozen=True, eq=False)
class ActorSpec:
    name: str
    position: Array  # the feet, or the ground under a car's pivot
    yaw: float
    itinerary: Itinerary
    speed: Series
    start_speed: float
    acceleration: float
    planning: bool
    max_slope: float
    wall_distance: float
    priority: int
    seed: int
    cues: Cues = field(default=NO_CUES, kw_only=True)

    @cached_property
    def top_speed(self) -> float:
        return max(self.speed.tolist())

    @property
    def size(self) -> float:
        raise NotImplementedError

    @property
    def half_length(self) -> float:
        raise NotImplementedError

    @property
    def half_width(self) -> float:
        raise NotImplementedError

    if TYPE_CHECKING:

        @property
        def height(self) -> float: ...

    @cached_property
    def speed_scale(self) -> float:
        """The top speed, but never nothing, so that tuning values can be given in terms of it."""
        return max(self.top_speed, self.size * LEAST_SPEED)


@dataclass(frozen=True, eq=False)
class CameraSpec:
    smoothing: float  # seconds
    rest_pitch: float  # as the user has aimed it
    eye_height: float  # above the feet
    look_at: GoTo | None = None


@dataclass(frozen=True)
class FlightSpec:
    bank: float = 0.0  # times the lean that balances a turn
    pitch: float = 0.0  # of the angle of a climb
    least_speed: float = 0.0


LEVEL_FLIGHT = FlightSpec()


@dataclass(frozen=True, eq=False)
class AgentSpec(ActorSpec):
    radius: float
    height: float
    step_height: float
    stair_pace: float  # of the speed
    turn_speed: float
    look_ahead: float  # seconds
    personal_space: float  # the gap that it likes between its body and another
    urgency: float  # from 0 to 1
    side: int  # that it keeps to: 1 is left, -1 right, and 0 whichever its seed says
    flies: bool
    grounded: bool
    altitudes: tuple[float, float]
    flocking: float = 0.0
    flight: FlightSpec = LEVEL_FLIGHT
    camera: CameraSpec | None = None

    @property
    def size(self) -> float:
        return self.radius

    @property
    def half_length(self) -> float:
        return self.radius

    @property
    def half_width(self) -> float:
        return self.radius


@dataclass(frozen=True)
class WheelSpec:
    ahead: float  # of the pivot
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


@dataclass(frozen=True)
class TrailerSpec(Trailer):
    wheels: tuple[WheelSpec, ...]
    yaw: float


@dataclass(frozen=True, eq=False)
class CarSpec(ActorSpec):
    footprint: Footprint
    wheels: tuple[WheelSpec, ...]
    sensors: SensorSpec
    springs: SpringSpec
    braking: float
    cornering: float
    max_steer: float  # of a wheel that is a wheelbase from the pivot
    steer_speed: float
    time_gap: float  # seconds behind what it follows
    overtakes: bool = False
    trailers: tuple[TrailerSpec, ...] = ()

    @property
    def size(self) -> float:
        return self.footprint.length

    @property
    def half_length(self) -> float:
        return self.footprint.length / 2

    @property
    def half_width(self) -> float:
        return self.footprint.half_width

    @property
    def height(self) -> float:
        return self.footprint.height


@dataclass(frozen=True, eq=False)
class Streets:
    graph: LaneGraph | None = None
    lines_for_cars: StopLines = ()
    lines_for_people: StopLines = ()


@dataclass(frozen=True, eq=False)
class Shot:
    scenery: Scenery
    movers: MovingScenery
    agents: list[AgentSpec]
    cars: list[CarSpec]
    first_frame: int
    frame_count: int
    fps: float
    gravity: float
    streets: Streets = field(default_factory=Streets)
    params: Params = field(default_factory=Params)

    @cached_property
    def size_classes(self) -> SizeClasses:
        return SizeClasses(self.scenery.pavings, self.params.grid)
