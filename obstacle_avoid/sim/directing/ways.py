"""The routes that directing asks for, to choose between places. Other actors have no say in them."""

from __future__ import annotations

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
        self.shot, self._joined = shot, lru_cache(CACHE_SIZE)(joined)
        self._stairs = lru_cache(CACHE_SIZE)(stairs_along)
        self._vehicles = {vehicle.spec.name: vehicle for vehicle in vehicles}

    def floor_under(self, actor: ActorSpec, point: Array, frame: int) -> Mover | None:
        """The moving floor that would carry the actor there."""
        if not self.shot.movers:
            return None
        return self.shot.movers.floor_under(frame, point, self.shot.scenery.terrain(actor.max_slope), actor.half_width)

    def planner(self, actor: ActorSpec, floor: Mover | None, frame: int) -> Planner:
        """In the still scenery, and on a moving floor as it stands on a frame. A choice needs no exact fit."""
        placed = floor and floor.placed(frame, self.shot.scenery.terrain(actor.max_slope).max_slope)
        floors: tuple[Placed, ...] = (placed,) if placed else ()
        if not isinstance(actor, AgentSpec):
            return self._vehicles[actor.name].among(floors).guides[-1]
        terrain = self._joined(self.shot.scenery.terrain(actor.max_slope), floors)
        body = Capsule(terrain, actor.radius, actor.height, actor.step_height, actor.grounded, actor.flies)
        return self.shot.size_classes.class_planner(body, actor.wall_distance, actor.altitudes)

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
