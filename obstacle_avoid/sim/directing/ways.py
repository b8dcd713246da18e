"""The routes that directing asks for, to choose between places. Other actors have no say in them."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ...collision.capsule import Capsule
from ...collision.clearance import Clearance
from ...collision.joined import Placed, joined
from ...collision.movers import Mover
from ...maths.arrays import Array
from ...navigation.planner import Planner, Route
from ..agents.crowd import CACHE_SIZE
from ..agents.routes import AgentRoute
from ..agents.stairs import stairs_along
from ..shot import ActorSpec, AgentSpec, Shot
from ..vehicles.vehicle import Vehicle


class Ways:
    def __init__(self, shot: Shot, vehicles: list[Vehicle]) -> None:
        self.shot, self._planners = shot, lru_cache(CACHE_SIZE)(self._new_planner)
        self._stairs = lru_cache(CACHE_SIZE)(stairs_along)
        self._vehicles = {vehicle.spec.name: vehicle for vehicle in vehicles}

    def floor_under(self, actor: ActorSpec, point: Array, frame: int) -> Mover | None:
        """The moving floor that would carry the actor there."""
        if not self.shot.movers:
            return None
        return self.shot.movers.floor_under(frame, point, self.shot.scenery.terrain(actor.max_slope), actor.half_width)

    def planner(self, actor: ActorSpec, floor: Mover | None, frame: int) -> Planner:
        """In the still scenery, and on a moving floor as it stands on a frame."""
        placed = floor and floor.placed(frame, self.shot.scenery.terrain(actor.max_slope).max_slope)
        floors: tuple[Placed, ...] = (placed,) if placed else ()
        if not isinstance(actor, AgentSpec):
            return self._vehicles[actor.name].among(floors).guides[-1]
        sizes = actor.radius, actor.height, actor.step_height, actor.wall_distance
        rounded = tuple(map(self._rounded, sizes, (math.floor, math.floor, math.ceil, math.floor)))
        return self._planners(actor.max_slope, floors, rounded, actor.grounded, actor.flies, actor.altitudes)

    def _rounded(self, length: float, to_whole: Callable[[float], int]) -> float:
        """To the more forgiving side. A choice needs no exact fit, and agents of about one size then share a grid."""
        step = self.shot.params.directing.size_step
        return length and step ** to_whole(math.log(length, step))

    def _new_planner(
        self,
        max_slope: float,
        floors: tuple[Placed, ...],
        sizes: tuple[float, ...],
        grounded: bool,
        flies: bool,
        altitudes: tuple[float, float],
    ) -> Planner:
        scenery, (radius, height, step, wall_distance) = self.shot.scenery, sizes
        body = Capsule(joined(scenery.terrain(max_slope), floors), radius, height, step, grounded, flies)
        return Planner(body, wall_distance, self.shot.params.grid, altitudes, scenery.pavings if grounded else None)

    def stairs_ahead(self, agent: AgentSpec, route: AgentRoute, remaining: float) -> float:
        """The length of what is left of a route that is taken at Stair Pace."""
        body, params = self.planner(agent, None, 0).body, self.shot.params.agents.stairs
        return np.count_nonzero(self._stairs(route, body, params) < remaining) * params.stride * body.height

    def planner_at(self, actor: ActorSpec, point: Array, frame: int) -> Planner:
        return self.planner(actor, self.floor_under(actor, point, frame), frame)


def spot_at(planner: Planner, point: Array) -> Clearance:
    return planner.body.measure_at(point.tolist())


def route_between(planner: Planner, start: Array, end: Array, size: float = 0.0) -> Route:
    return planner.to_point(spot_at(planner, start), tuple(end.tolist()), size)
