"""Every tuning value of a simulation. Those of agents and of vehicles are kept beside their phases."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from ..navigation.params import GridParams, VehiclePlanningParams
from .agents.params import AgentParams
from .vehicles.params import VehicleParams


@dataclass(frozen=True)
class ItineraryParams:
    course_time: float = 20.0  # seconds of an endless path that are planned at a time. More wastes planning
    course_sizes: float = 20.0  # and this many radii or car lengths, so that a slow actor has room to plan in
    renewal_share: float = (
        0.4  # of such a course that is left when the next is planned. Less, and cars brake for its end
    )
    target_drift: float = 0.15  # of the way that is left. Less plans too often; more heads for where the target was
    cut_off_drift: float = 0.5  # of the gap to a target that the route ends short of. Each such search is a long one
    open_loop_share: float = 0.95  # of an open path, past which an actor that starts there takes all of it
    station_weight: float = 0.1  # of the distance travelled against the distance off, in finding an actor on its path
    waypoint_radii: float = 2.0  # from a waypoint, at which a slow agent heads for the next. Less makes a crowd queue
    crowded_radii: float = 6.0  # more, within which an agent that is held up has passed it
    waypoint_slope: float = math.radians(35)  # up to a waypoint that is near, past which it is on another level
    give_up_time: float = 16.0  # seconds without progress, after which the next retry leaves a waypoint out
    car_waypoint_slack: float = 2.5  # times the reach of a plan, by which a car may be off as it passes a waypoint


@dataclass(frozen=True)
class ProgressParams:
    trouble_time: float = 1.5  # seconds without progress that are reported
    blocked_time: float = 3.0  # and that make the status "blocked"
    standstill_share: float = 0.05  # of the top speed. An actor whose Speed is keyed lower is waiting, not stalled


@dataclass(frozen=True)
class Params:
    # Movement and collision run on every frame. Decisions run less often, to save time.
    avoidance_hz: float = 6.0  # less reacts late to other actors
    steering_hz: float = 12.0  # less shows as a ripple in an agent's turning
    settled_speed: float = 0.15  # of an actor's, under which moving scenery is gone round and not waited for
    itinerary: ItineraryParams = field(default_factory=ItineraryParams)
    progress: ProgressParams = field(default_factory=ProgressParams)
    grid: GridParams = field(default_factory=GridParams)
    vehicle_planning: VehiclePlanningParams = field(default_factory=VehiclePlanningParams)
    agents: AgentParams = field(default_factory=AgentParams)
    vehicles: VehicleParams = field(default_factory=VehicleParams)

    def avoidance_period(self, fps: float) -> int:
        return max(1, round(fps / self.avoidance_hz))

    def steering_period(self, fps: float) -> int:
        return max(1, round(fps) // round(self.steering_hz))
