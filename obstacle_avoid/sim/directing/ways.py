"""The routes that directing asks for, to choose between places. Other actors have no say in them."""

from __future__ import annotations

from ...collision.clearance import Clearance
from ...collision.joined import Placed
from ...collision.movers import Mover
from ...maths.arrays import Array
from ...navigation.planner import Planner, Route
from ..agents.crowd import Crowd
from ..shot import ActorSpec, Shot
from ..vehicles.vehicle import Vehicle


class Ways:
    def __init__(self, shot: Shot, crowd: Crowd | None, vehicles: list[Vehicle]) -> None:
        self.shot, self._crowd = shot, crowd
        self._vehicles = {own.spec.name: own for own in vehicles}

    def floor_under(self, actor: ActorSpec, point: Array, frame: int) -> Mover | None:
        """The moving floor that would carry the actor there."""
        if not self.shot.movers:
            return None
        return self.shot.movers.floor_under(frame, point, self.shot.scenery.terrain(actor.max_slope), actor.half_width)

    def planner(self, actor: ActorSpec, floor: Mover | None, frame: int) -> Planner:
        """In the still scenery, and on a moving floor as it stands on a frame."""
        placed = floor and floor.placed(frame, self.shot.scenery.terrain(actor.max_slope).max_slope)
        floors: tuple[Placed, ...] = (placed,) if placed else ()
        if self._crowd and actor.name in self._crowd.index_of:
            index = self._crowd.index_of[actor.name]
            return self._crowd.planner(index, self._crowd.body_among(index, floors, ()))
        return self._vehicles[actor.name].among(floors).guides[-1]

    def planner_at(self, actor: ActorSpec, point: Array, frame: int) -> Planner:
        return self.planner(actor, self.floor_under(actor, point, frame), frame)


def spot_at(planner: Planner, point: Array) -> Clearance:
    return planner.body.measure_at(point.tolist())


def route_between(planner: Planner, start: Array, end: Array, size: float = 0.0) -> Route:
    return planner.to_point(spot_at(planner, start), tuple(end.tolist()), size)
