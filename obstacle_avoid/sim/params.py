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
    waypoint_radii: float = 2.0  # from a waypoint, at which a slow agent turns off, or from an exit. Less makes a queue
    crowded_radii: float = 6.0  # more, within which an agent that is held up has passed it
    waypoint_slope: float = math.radians(35)  # up to a waypoint that is near, past which it is on another level
    give_up_time: float = 16.0  # seconds without progress, after which the next retry leaves a waypoint out
    retake_gain: float = (
        4.0  # frames of acceleration by which thinned keys can step. More lets a polished key launch it
    )
    passing_lengths: float = 1.5  # its own, within which a baked actor is taken to have passed a waypoint
    car_waypoint_slack: float = 2.5  # times the reach of a plan, by which a car may be off as it passes a waypoint


@dataclass(frozen=True)
class ProgressParams:
    trouble_time: float = 1.5  # seconds without progress that are reported
    blocked_time: float = 3.0  # and that make the status "blocked"
    standstill_share: float = 0.05  # of the top speed. An actor whose Speed is keyed lower is waiting, not stalled


@dataclass(frozen=True)
class DirectingParams:
    """Widths are an actor's half widths."""

    queue_gap: float = 1.4  # widths between two in a queue
    joining_time: float = 2.0  # seconds of travel from a queue's end, at which an actor takes its place in it
    queue_turns: tuple[float, ...] = (0, 20, -20, 45, -45, 70, -70, 90, -90)  # degrees, tried in turn at each stride
    landing_gap: float = 4.0  # widths short of a moving floor at which it is waited for. Less blocks those who leave it
    max_landings: int = 8  # of one floor, that are tried
    boarding_time: float = 1.0  # seconds that must be left to spare before a floor leaves
    berth_gap: float = 0.2  # widths round each of those who ride on one floor
    berth_reach: float = 4.0  # half lengths from the stop, within which they stand
    berth_steps: int = 17  # places across that. Fewer packs them more loosely
    crowded_time: float = 0.7  # seconds without progress aboard, after which an actor stays where it is
    max_routes: int = 3  # to free places, that are compared. They are the nearest in a straight line that have one
    entrance_gap: float = 0.6  # widths that must be free round an actor for it to appear
    entrance_time: float = 1.0  # seconds for which they must stay free
    reappearing_time: float = 2.0  # seconds before the user's keys show an actor, from which others avoid it
    late_time: float = 0.3  # seconds after its mark, from which an actor is reported


@dataclass(frozen=True)
class Params:
    # Movement and collision run on every frame. Decisions run less often, to save time.
    avoidance_hz: float = 6.0  # less reacts late to other actors
    steering_hz: float = 12.0  # less shows as a ripple in an agent's turning
    settled_speed: float = 0.15  # of an actor's, under which moving scenery is gone round and not waited for
    itinerary: ItineraryParams = field(default_factory=ItineraryParams)
    progress: ProgressParams = field(default_factory=ProgressParams)
    directing: DirectingParams = field(default_factory=DirectingParams)
    grid: GridParams = field(default_factory=GridParams)
    vehicle_planning: VehiclePlanningParams = field(default_factory=VehiclePlanningParams)
    agents: AgentParams = field(default_factory=AgentParams)
    vehicles: VehicleParams = field(default_factory=VehicleParams)

    def avoidance_period(self, fps: float) -> int:
        return max(1, round(fps / self.avoidance_hz))

    def steering_period(self, fps: float) -> int:
        return max(1, round(fps) // round(self.steering_hz))
