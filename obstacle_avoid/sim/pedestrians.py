"""The agents as cars see them on one frame: boxes that keep their velocity for a while."""

from __future__ import annotations

import math

import numpy as np

from ..collision.chassis import Footprint, Pose
from ..collision.forecast import Forecast
from ..maths.arrays import Array
from ..maths.point_trees import tree_of
from ..maths.vectors import lengths
from .agents.crowd import Crowd
from .agents.state import AgentState
from .vehicles.vehicle import Vehicle


class Pedestrians:
    def __init__(self, crowd: Crowd, agents: AgentState, is_present: Array, frame: int) -> None:
        self._crowd, self._agents, self._is_present, self._frame = crowd, agents, is_present, frame
        self._tree, self._widest = tree_of(agents.kinematics.position * (1, 1, 0)), 2 * crowd.radius.max()

    def ahead_of(self, vehicle: Vehicle, pose: Pose, gear: int, sight: float) -> list[Forecast]:
        """The nearest of those who could get in its way."""
        crowd, params, size = self._crowd, vehicle.params.hazards, vehicle.footprint
        if self._gap_to(*pose.ahead(size.middle)) >= sight:
            return []
        distance = lengths(self._agents.kinematics.position - (*pose.ahead(size.middle), pose.z))
        ahead, aside = self._seen_from(pose)
        ahead = (ahead - size.middle) * gear
        is_ahead = (ahead > -vehicle.reach) & (aside < size.length + params.walking_time * crowd.max_speed + ahead / 2)
        near = np.flatnonzero((distance < sight) & is_ahead & self._is_present)
        watched = near[np.argsort((distance + 2 * aside)[near], kind="stable")[: params.max_agents]]
        # One who must give way, but is in the car's way already, walks on out of it.
        is_crossing = aside[watched] < size.half_width + vehicle.traffic_margin + crowd.radius[watched]
        walks_on = is_crossing | (crowd.priority[watched] >= vehicle.spec.priority)
        seconds = np.where(walks_on, params.walking_time, params.yielding_time)
        return [self._forecast(*own) for own in zip(watched.tolist(), seconds.tolist())]

    def in_sensor_range(self, vehicle: Vehicle, pose: Pose) -> list[Forecast]:
        spec, share, widest = vehicle.spec.sensors, vehicle.params.sensors.angled_share, self._widest
        depth, width = spec.half_width + spec.length, spec.half_width + share * spec.length
        if self._gap_to(*pose.ahead(spec.ahead + depth / 2)) >= math.hypot(depth / 2 + widest, width + widest):
            return []
        (ahead, aside), radius = self._seen_from(pose), 2 * self._crowd.radius
        is_seen = (ahead > spec.ahead - radius) & (ahead < spec.ahead + depth + radius) & (aside < width + radius)
        return [self._forecast(own, self._crowd.dt) for own in np.flatnonzero(is_seen & self._is_present).tolist()]

    def _gap_to(self, x: float, y: float) -> float:
        """From the nearest agent's axis. It spares most cars a look at all of them."""
        return float(self._tree.find((x, y, 0))[2])

    def _seen_from(self, pose: Pose) -> tuple[Array, Array]:
        """How far ahead of a pose each agent is, and how far to either side."""
        (x, y, _), cos, sin = (self._agents.kinematics.position - pose[:3]).T, math.cos(pose.yaw), math.sin(pose.yaw)
        return x * cos + y * sin, np.abs(y * cos - x * sin)

    def _forecast(self, index: int, seconds: float) -> Forecast:
        crowd, now, radius = self._crowd, self._agents.kinematics, self._crowd.radius.item(index)
        places = now.position[index], now.position[index] + now.velocity[index] * seconds
        return Forecast(
            crowd.specs[index].name,
            Footprint(radius, radius, radius, crowd.height.item(index), 0.0, 0.0, 0.0),
            (self._frame, self._frame + seconds / crowd.dt),
            [(*place.tolist(), 0.0) for place in places],
            bool(self._agents.steering.progress.has_arrived[index]),
        )
