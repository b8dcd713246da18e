"""What each actor must avoid on a frame: the animated obstacles, and the other actors as they are expected to move."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..collision.chassis import Pose
from ..collision.dynamic import DynamicObstacle
from ..collision.forecast import Forecast
from ..collision.relative import Relative
from ..collision.still import Still
from ..maths.point_trees import tree_of
from .agents.crowd import Crowd
from .agents.obstacles import Seen
from .agents.ordering import crowd_orders
from .agents.state import AgentState
from .orders import Orders
from .pedestrians import Pedestrians
from .shot import Shot
from .vehicles.car_following import Leader
from .vehicles.driver import must_decide
from .vehicles.forecasts import far_forecasts, forecasts_at_rest, headway_of, is_parked, near_forecasts, way_through
from .vehicles.route_following import top_speed_on
from .vehicles.state import VehicleState
from .vehicles.traffic import Traffic
from .vehicles.vehicle import Vehicle


class Actors:
    """For one frame. It is told of each vehicle's intent and of its step, since those that come later go by them."""

    def __init__(
        self,
        shot: Shot,
        crowd: Crowd | None,
        vehicles: list[Vehicle],
        agents: AgentState | None,
        states: Sequence[VehicleState],
        orders: Orders,
        frame: int,
    ) -> None:
        self._movers, self._frame, self._pedestrians = shot.movers, frame, None
        if crowd and agents and vehicles:
            self._pedestrians = Pedestrians(crowd, agents, crowd_orders(crowd, orders).is_present, frame)
        self.vehicles, self.states = vehicles, list(states)
        self.present = [index for index, vehicle in enumerate(vehicles) if orders.of(vehicle.spec).is_present]
        self._indices = {vehicles[index].spec.name: index for index in self.present}
        self._frames = [frame] * len(states)
        self._parked = {index for index in self.present if is_parked(vehicles[index], states[index])}
        self._tree = tree_of(np.array([states[index].drive.pose[:3] for index in self.present]))
        self._top_speed = max(
            (max(state.drive.speed, car.spec.start_speed) for car, state in zip(vehicles, states)), default=0.0
        )
        self._longest = max((vehicle.reach for vehicle in vehicles), default=0.0)
        self._forecasts: list[dict[bool, list[Forecast]]] = [{} for _ in states]
        self._places: dict[tuple[int, int], list[Forecast]] = {}

    def note_intent(self, index: int, state: VehicleState) -> None:
        self.states[index], self._forecasts[index] = state, {}

    def note_step(self, index: int, state: VehicleState) -> None:
        self.states[index], self._forecasts[index], self._frames[index] = state, {}, self._frame + 1

    def unit_names(self, name: str) -> list[str]:
        return [key for key, _ in self.vehicles[self._indices[name]].boxes(0.0)]

    def cars_for_agents(self, crowd: Crowd, agents: AgentState) -> list[Seen]:
        """A car stops for people, unless it has the higher priority.

        Those at a red signal, and those who are stuck, keep off its way. Otherwise each could wait for the other.
        """
        found, steering = [], agents.steering
        is_waiting = steering.is_at_signal | (steering.progress.stalled > crowd.shared_params.progress.trouble_time)
        for index in self.present:
            vehicle, state, frame = self.vehicles[index], self.states[index], self._frames[index]
            must_yield = crowd.priority < vehicle.spec.priority
            length = 0.0 if index in self._parked or state.driver.waits_at_signal else vehicle.length
            for has_right, mask in ((True, must_yield), (False, ~must_yield)):
                found += (
                    [
                        Seen(forecast, mask, length, not state.drive.velocity)
                        for forecast in self._forecast(index, has_right)
                    ]
                    if mask.any()
                    else []
                )
            if must_yield.any() and state.drive.velocity > 0:
                found.append(Seen(headway_of(vehicle, state, frame), must_yield))
            if is_waiting.any():
                found += [Seen(headway, is_waiting) for headway in way_through(vehicle, state, frame, crowd.index_of)]
        return found

    def traffic_round(self, index: int) -> Traffic:
        """What a car decides by. Cars that it need not drive round are left to right of way."""
        vehicle, state, frame = self.vehicles[index], self.states[index], self._frame
        now, watch, passing = state.drive, vehicle.params.hazards.watch_time, state.driver.passing
        if index not in self.present:
            return Traffic(vehicle, frame, [], [])
        sight = vehicle.sight(now.speed)
        found = self._movers_near(vehicle, now.pose, frame + round(2 * watch * vehicle.fps), sight)
        others = self._others(index, sight + watch * self._top_speed) if self._parked or passing else ()
        for other, own, theirs in others:
            is_in_sight = other in self._parked and math.dist(theirs.drive.pose[:3], now.pose[:3]) < sight
            if is_in_sight or (own.spec.name in passing and is_yet_to_pass(state, theirs, own.reach)):
                found += self._forecast(other, True)
        reach = sight if must_decide(vehicle, state.driver, now, state.recovery, frame) else vehicle.reach
        found += self._agents_ahead(index, state.driven_route.leg.gear, reach)
        return Traffic.of(vehicle, found, passing, frame)

    def within_touch(self, index: int) -> list[DynamicObstacle]:
        """Over this frame, and the moving scenery whose clearance is reported."""
        vehicle, state, frame = self.vehicles[index], self.states[index], self._frame
        if index not in self.present:
            return []
        now = state.drive
        reach = vehicle.reach + max(now.speed, vehicle.spec.start_speed) * vehicle.dt
        found = self._movers_near(vehicle, now.pose, frame + 1, reach + vehicle.clearance_limit)
        middle, radius = now.pose.ahead(vehicle.footprint.middle), vehicle.touching_radius(now)
        for other, own, theirs in self._others(index, reach):
            if (
                math.dist(theirs.drive.pose.ahead(own.footprint.middle), middle)
                < own.touching_radius(theirs.drive) + radius
            ):
                found += self._at_rest(other) if self._frames[other] > frame else self._forecast(other, False)
        return [*found, *self._agents_ahead(index, state.driven_route.leg.gear, reach)]

    def leading_cars(self, index: int) -> list[Forecast]:
        seconds = self.vehicles[index].params.right_of_way.horizon_time
        others = (
            self._indices[leader.key] for leader in self.states[index].driver.leaders if leader.key in self._indices
        )
        return [forecast for other in others for forecast in self._far_forecast(other, seconds)]

    def far_ahead(self, index: int, seconds: float, reach: float) -> list[DynamicObstacle]:
        """All that could come within reach of where a car is, over some seconds."""
        vehicle, pose = self.vehicles[index], self.states[index].drive.pose
        found = self._movers_near(vehicle, pose, self._frame + round(seconds * vehicle.fps), reach)
        for other, own, theirs in self._others(index, reach + seconds * self._top_speed):
            if math.dist(theirs.drive.pose[:3], pose[:3]) < reach + seconds * theirs.drive.speed + own.reach:
                found += self._far_forecast(other, seconds)
        return [*found, *self._agents_ahead(index, 1, reach)]

    def cruising_speed(self, leader: Leader) -> float:
        """At which it would go on, behind those that it follows. A car that is only waiting its turn is not slow."""
        speed = math.inf
        for _ in self.vehicles:
            if (index := self._indices.get(leader.key)) is None:
                break
            state = self.states[index]
            speed = min(speed, top_speed_on(self.vehicles[index], state.route, self._frame))
            if not (ahead := [own for own in state.driver.leaders if own.is_ahead]):
                return speed
            leader = min(ahead, key=lambda own: own.gap)
        return min(speed, leader.speed)

    def in_sensor_range(self, index: int) -> list[DynamicObstacle]:
        vehicle, pose, frame = self.vehicles[index], self.states[index].drive.pose, self._frame
        spec, here = vehicle.spec.sensors, pose[:3]
        reach = spec.ahead + spec.half_width + spec.length
        found = self._movers_near(vehicle, pose, frame, reach)
        for other, own, theirs in self._others(index, reach):
            if math.dist(theirs.drive.pose[:3], here) < reach + own.reach:
                found += self._at_rest(other)
        return [*found, *self._pedestrians.in_sensor_range(vehicle, pose)] if self._pedestrians else found

    def _others(self, index: int, reach: float) -> list[tuple[int, Vehicle, VehicleState]]:
        """In order, all of which some part may be within reach, whether they have stepped or not."""
        vehicle, here = self.vehicles[index], self.states[index].drive.pose[:3]
        found = self._tree.find_range(here, reach + 2 * (self._longest + self._top_speed * vehicle.dt))
        others = sorted(self.present[row] for _, row, _ in found)
        return [(other, self.vehicles[other], self.states[other]) for other in others if other != index]

    def _movers_near(self, vehicle: Vehicle, pose: Pose, last: int, reach: float) -> list[DynamicObstacle]:
        """From this frame to `last`. To a car on a moving floor, that floor is still and all else moves."""
        floor, frame = vehicle.carrier, self._frame
        if floor and not floor.stays_put(frame, 0.0):
            # The sensors, which look at this frame alone, have the still scenery already.
            passed = [Relative(Still(vehicle.still), floor, frame)] if last > frame else []
            return [*self._movers.around(floor, frame, last, reach), *passed]
        if not self._movers:
            return []
        here = np.array([pose[:3]])
        return [own for own, _ in self._movers.near(frame, last, here - reach, here + reach) if own is not floor]

    def _forecast(self, index: int, has_right_of_way: bool) -> list[Forecast]:
        known, frame = self._forecasts[index], self._frames[index]
        if has_right_of_way not in known:
            known[has_right_of_way] = near_forecasts(self.vehicles[index], self.states[index], frame, has_right_of_way)
        return known[has_right_of_way]

    def _at_rest(self, index: int) -> list[Forecast]:
        """Where a car is now, which is all that matters on this frame."""
        if (key := (index, self._frames[index])) not in self._places:
            self._places[key] = forecasts_at_rest(self.vehicles[index], self.states[index], key[1])
        return self._places[key]

    def _far_forecast(self, index: int, seconds: float) -> list[Forecast]:
        return far_forecasts(self.vehicles[index], self.states[index], self._frame, seconds)

    def _agents_ahead(self, index: int, gear: int, sight: float) -> list[Forecast]:
        people, pose = self._pedestrians, self.states[index].drive.pose
        return people.ahead_of(self.vehicles[index], pose, gear, sight) if people else []


def is_yet_to_pass(own: VehicleState, other: VehicleState, reach: float) -> bool:
    """Whether the other is still beside a car, or ahead of it and not drawing away."""
    pose, theirs = own.drive.pose, other.drive
    dx, dy = theirs.pose.x - pose.x, theirs.pose.y - pose.y
    is_ahead = dx * math.cos(pose.yaw) + dy * math.sin(pose.yaw) > 0
    draws_away = (dx * math.cos(theirs.pose.yaw) + dy * math.sin(theirs.pose.yaw)) * theirs.velocity > 0
    return math.hypot(dx, dy) < 2 * reach or (is_ahead and not draws_away)
