"""A route is a corridor: an agent in company keeps the place across it that avoiding others has brought it to."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths import ufuncs
from ...maths.arrays import Array
from ...maths.vectors import leftward, lengths
from .avoidance import Choice
from .clearances import Surroundings
from .crowd import Crowd, Kinematics
from .route_following import Guidance
from .routing import Routing


class Lanes(NamedTuple):
    offset: Array  # to the left of the route
    room: Array  # by which the last probe may go on, along the route or across it, before it could meet anything
    along: Array  # the route, of that probe

    @classmethod
    def on_the_line(cls, count: int) -> Lanes:
        return cls(*np.zeros((3, count)))


def keep_lanes(
    crowd: Crowd,
    before: Lanes,
    choice: Choice,
    routing: Routing,
    guidance: Guidance,
    now: Kinematics,
    around: Surroundings,
) -> Lanes:
    """On an avoidance tick."""
    params, elapsed = crowd.params.corridors, crowd.avoidance_period * crowd.dt
    stride = ufuncs.sin(choice.veer[:, 0]) * lengths(now.velocity) * elapsed
    fading = np.where(choice.has_company, params.company_time, params.alone_time)
    offset = before.offset * (1 - elapsed / fading).clip(0) + params.kept_share * stride
    # It is never farther out than the agent, which a wall or a neighbour may have held back.
    offset = offset.clip(np.minimum(guidance.aside + stride, 0), np.maximum(guidance.aside + stride, 0))
    beyond = np.maximum(routing.routes.table.length - guidance.along - guidance.aim_distance, 0)
    widest = np.minimum(params.taper * beyond, params.max_width * crowd.height)
    offset = offset.clip(-widest, widest) * (crowd.grounded & ~crowd.roams & ~routing.is_new)

    along = guidance.along + params.lead_time * crowd.max_speed + params.lead_offsets * np.abs(offset)
    room = before.room - np.abs(along - before.along) - np.abs(offset - before.offset)
    is_wide = np.abs(offset) > params.least_radii * crowd.radius
    if len(due := np.flatnonzero(is_wide & (room < 0))):
        offset[due], room[due] = within_room(crowd, due, offset, along, routing, around)
    return Lanes(offset, room, along)


def within_room(
    crowd: Crowd, due: Array, offset: Array, along: Array, routing: Routing, around: Surroundings
) -> tuple[Array, Array]:
    """A disc that reaches from the route to the lane must be free, so that nothing comes between the two."""
    table, radius = routing.routes.table, crowd.radius[due]
    place, way = table.point_and_way(due, along[due])
    middle = place + leftward(way) * offset[due, None] / 2
    free = np.zeros(len(due))
    is_on_tiles = [around.bodies[index].tiles is not None for index in due.tolist()]  # not among things that move
    for tiles, has_them in crowd.tiles.items():
        if tiles and len(rows := np.flatnonzero(has_them[due] & is_on_tiles)):
            free[rows] = tiles.rooms_at(middle[rows])
    spare = free - radius - crowd.params.corridors.wall_share * crowd.wall_distance[due] - np.abs(offset[due]) / 2
    return np.copysign(np.maximum(np.abs(offset[due]) + np.minimum(spare, 0), 0), offset[due]), spare
