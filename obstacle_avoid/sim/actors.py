"""What each actor must avoid on a frame: the animated obstacles, and the other actors as they are expected to move."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..collision.chassis import Footprint, Pose
from ..collision.dynamic import DynamicObstacle
from ..collision.forecast import Forecast
from ..collision.relative import Relative
from ..collision.still import Still
from ..maths.arrays import Array
from ..maths.vectors import lengths
from .agents.crowd import Crowd
from .agents.obstacles import Seen
from .agents.ordering import crowd_orders
from .agents.state import AgentState
from .orders import Orders
from .shot import Shot
from .vehicles.driver import must_decide
from .vehicles.state import VehicleState, forecast_of, headway_of
from .vehicles.vehicle import Vehicle


class Actors:
    """For one frame. It is told of each vehicle's step, since those that step later see where it has got to."""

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
        self._movers, self._crowd, self._vehicles, self._agents, self._frame = (
            shot.movers,
            crowd,
            vehicles,
            agents,
            frame,
        )
        self.states = list(states)
        self._present = [index for index, own in enumerate(vehicles) if orders.of(own.spec).is_present]
        self._has_agent = crowd_orders(crowd, orders).is_present if crowd and vehicles else np.empty(0, bool)
        self._frames = [frame] * len(states)
        self._forecasts: dict[tuple[int, int, bool], Forecast] = {}

    def note_step(self, index: int, state: VehicleState) -> None:
        self.states[index], self._frames[index] = state, self._frame + 1

    def cars_for_agents(self, crowd: Crowd) -> list[Seen]:
        """A car stops for people, unless it has the higher priority."""
        found = []
        for index in self._present:
            must_yield = crowd.priority < self._vehicles[index].spec.priority
            masks = (True, must_yield), (False, ~must_yield)
            found += [Seen(self._forecast(index, has_right), mask) for has_right, mask in masks if mask.any()]
            if must_yield.any() and self.states[index].drive.velocity > 0:
                found.append(
                    Seen(headway_of(self._vehicles[index], self.states[index], self._frames[index]), must_yield)
                )
        return found

    def obstacles_for_vehicle(self, index: int) -> list[DynamicObstacle]:
        """Between decisions, a car needs only what it could touch. Those that have stepped already outrank it."""
        vehicle, state, frame = self._vehicles[index], self.states[index], self._frame
        now, watch, length = state.drive, vehicle.params.traffic.watch_time, vehicle.footprint.length
        sight = vehicle.sight(now.speed)
        decides, touch, here = (
            must_decide(vehicle, state.driver, now, state.recovery, frame),
            length + now.speed * vehicle.dt,
            now.pose[:3],
        )
        found = self._movers_near(vehicle, now.pose, frame + round(2 * watch * vehicle.fps), sight)
        for other, own, theirs in self._others(index):
            reach = sight + watch * theirs.drive.speed if decides else touch + own.footprint.length
            if math.dist(theirs.drive.pose[:3], here) < reach:
                found.append(self._forecast(other, self._frames[other] > frame))
        return found + self._agents_ahead(vehicle, now.pose, state.route.leg.gear, sight if decides else touch)

    def in_sensor_range(self, index: int) -> list[DynamicObstacle]:
        vehicle, pose, frame = self._vehicles[index], self.states[index].drive.pose, self._frame
        spec, here = vehicle.spec.sensors, pose[:3]
        reach = spec.ahead + spec.half_width + spec.length
        found = self._movers_near(vehicle, pose, frame, reach)
        for _, own, theirs in self._others(index):
            if math.dist(theirs.drive.pose[:3], here) < reach + own.footprint.length:
                found.append(Forecast(own.spec.name, own.footprint, [frame], [theirs.drive.pose[:4]], False))
        if self._crowd and self._agents:
            (ahead, aside), radius = self._seen_from(pose, self._agents), 2 * self._crowd.radius
            width = spec.half_width + vehicle.params.sensors.angled_share * spec.length
            is_seen = (ahead > spec.ahead - radius) & (ahead < reach + radius) & (aside < width + radius)
            seen = np.flatnonzero(is_seen & self._has_agent)
            found += [self._agent(self._crowd, self._agents, agent, self._crowd.dt) for agent in seen.tolist()]
        return found

    def _others(self, index: int) -> list[tuple[int, Vehicle, VehicleState]]:
        return [(other, self._vehicles[other], self.states[other]) for other in self._present if other != index]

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

    def _forecast(self, index: int, has_right_of_way: bool) -> Forecast:
        key = index, self._frames[index], has_right_of_way
        if key not in self._forecasts:
            self._forecasts[key] = forecast_of(self._vehicles[index], self.states[index], *key[1:])
        return self._forecasts[key]

    def _agents_ahead(self, vehicle: Vehicle, pose: Pose, gear: int, sight: float) -> list[DynamicObstacle]:
        crowd, agents, params, size = self._crowd, self._agents, vehicle.params.traffic, vehicle.footprint
        if not (crowd and agents):
            return []
        distance = lengths(agents.kinematics.position - (*pose.ahead(size.middle), pose.z))
        if distance.min() >= sight:
            return []
        ahead, aside = self._seen_from(pose, agents)
        ahead = (ahead - size.middle) * gear
        is_ahead = (ahead > -size.length) & (aside < size.length + params.walking_time * crowd.max_speed + ahead / 2)
        near = np.flatnonzero((distance < sight) & is_ahead & self._has_agent)
        watched = near[np.argsort((distance + 2 * aside)[near], kind="stable")[: params.max_agents]]
        seconds = np.where(crowd.priority[watched] >= vehicle.spec.priority, params.walking_time, params.yielding_time)
        return [self._agent(crowd, agents, *own) for own in zip(watched.tolist(), seconds.tolist())]

    def _seen_from(self, pose: Pose, agents: AgentState) -> tuple[Array, Array]:
        """How far ahead of a pose each agent is, and how far to either side."""
        (x, y, _), cos, sin = (agents.kinematics.position - pose[:3]).T, math.cos(pose.yaw), math.sin(pose.yaw)
        return x * cos + y * sin, np.abs(y * cos - x * sin)

    def _agent(self, crowd: Crowd, agents: AgentState, index: int, seconds: float) -> Forecast:
        """As a box that keeps its velocity for some seconds."""
        now, radius = agents.kinematics, crowd.radius.item(index)
        poses = [
            (*place.tolist(), 0.0)
            for place in (now.position[index], now.position[index] + now.velocity[index] * seconds)
        ]
        box, frames = (
            Footprint(radius, radius, radius, crowd.height.item(index), 0.0, 0.0, 0.0),
            (self._frame, self._frame + seconds / crowd.dt),
        )
        return Forecast(crowd.specs[index].name, box, frames, poses, bool(agents.steering.progress.has_arrived[index]))
