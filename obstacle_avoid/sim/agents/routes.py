"""The line that each agent follows. All lie in one table, so that one search samples them all."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...collision.clearance import Clearance
from ...maths.arrays import Array
from ...maths.polylines import sampled, stations, stations_of_each
from ...maths.series import at
from ...maths.vectors import TINY, gather, sort_keys
from ..itinerary import GoTo, GoToNearest, Visit, Wait
from ..objectives import Destination, Objective, review_frame
from .deflection import Deflection


@dataclass(frozen=True, eq=False)
class AgentRoute:
    objective: Objective
    points: Array
    is_complete: bool = True
    standoff: float = 0.0  # from the last point, at which to stop
    renew_at: float = math.inf  # the distance along it at which it is planned again
    course_start: float = 0.0  # the distance along it at which the objective's course begins
    checked: tuple[int, Clearance] | None = (
        None  # on a path: the last point that is known to be free, and the spot there
    )
    deflection: Deflection | None = None  # that chose the side of the detour with which it begins

    @property
    def leads_to_waypoint(self) -> bool:
        """To one that is passed without halting."""
        return isinstance(self.objective.stage, Visit) and not self.objective.is_final

    def facing_on(self, frame: int) -> float | None:
        """The yaw in which it ends, if it has one."""
        stage = self.objective.stage
        target = stage.targets[self.objective.target] if isinstance(stage, GoToNearest | Visit) else stage
        return float(at(target.facing, frame)) if isinstance(target, GoTo) and target.facing is not None else None


class RouteTable:
    """Never changed once it is made. Distances are measured along the axes that each agent can steer."""

    def __init__(self, routes: Sequence[AgentRoute], along: Sequence[Array]) -> None:
        counts = np.array([len(own) for own in along])
        points, self._along = np.concatenate([route.points for route in routes]), np.concatenate(along)
        last = np.cumsum(counts) - 1
        slopes = np.diff(points, axis=0, append=points[-1:]) / np.maximum(np.diff(self._along, append=0), TINY)[:, None]
        slopes[last] = 0
        self.along, self.length = along, self._along[last]
        self._rows = np.asfortranarray(np.hstack([points, slopes]))
        self._agents = np.arange(len(counts))
        self._keys = sort_keys(self._agents.repeat(counts), self._along)

    def point_at(self, distance: Array) -> Array:
        """For each agent. Past its end, a route stays there."""
        return self._sampled(self._agents, np.minimum(distance, self.length))[0]

    def point_and_way(self, agents: Array, distance: Array) -> tuple[Array, Array]:
        """For some agents. The way is zero past the end."""
        return self._sampled(agents, np.minimum(distance, self.length[agents]))

    def _sampled(self, agents: Array, distance: Array) -> tuple[Array, Array]:
        index = self._keys.searchsorted(sort_keys(agents, distance), "right") - 1
        rows = gather(self._rows, index)
        return rows[:, :3] + rows[:, 3:] * (distance - self._along.take(index))[:, None], rows[:, 3:]

    def points_of(self, index: int, distances: Array) -> Array:
        """Along one agent's route."""
        first = self._keys.searchsorted(index << 32)
        return sampled(self._rows[first : first + len(self.along[index]), :3], self.along[index], distances)


class Routes(NamedTuple):
    """Each agent's route, and the columns of them that are read on every tick."""

    each: tuple[AgentRoute, ...]
    table: RouteTable
    standoff: Array
    renew_at: Array
    review_on: Array
    is_complete: Array
    has_end: Array  # the agent stops where its route does
    is_waiting: Array
    has_facing: Array
    end: Array  # where it is meant to get to


def new_routes(each: list[AgentRoute], free_axes: Array) -> Routes:
    along = stations_of_each([route.points for route in each], free_axes)
    return Routes(tuple(each), RouteTable(each, along), *map(np.asfortranarray, zip(*map(columns_of, each))))


def routes_with(before: Routes, changed: dict[int, AgentRoute], free_axes: Array) -> Routes:
    """The table is rebuilt only if a route's points have changed."""
    if not changed:
        return before
    each, table, *columns = before
    redrawn = [index for index, route in changed.items() if route.points is not each[index].points]
    each = tuple(changed.get(index, route) for index, route in enumerate(each))
    if not redrawn:
        return before._replace(each=each)
    along, copies = list(table.along), [np.copy(np.asarray(column)) for column in columns]
    for index in redrawn:
        along[index] = stations(each[index].points * free_axes[index])
        for column, value in zip(copies, columns_of(each[index])):
            column[index] = value
    return Routes(each, RouteTable(each, along), *copies)


def columns_of(route: AgentRoute) -> tuple[float, float, float, bool, bool, bool, bool, Array]:
    objective = route.objective
    has_end = (objective.is_final and objective.halts) or not (route.is_complete or route.leads_to_waypoint)
    end = objective.point if isinstance(objective, Destination) else objective.points[-1]
    flags = route.is_complete, has_end, isinstance(objective.stage, Wait), route.facing_on(0) is not None
    return route.standoff, route.renew_at, float(review_frame(objective)), *flags, end
