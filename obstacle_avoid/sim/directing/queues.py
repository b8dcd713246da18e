"""A queue at a stop: the line that it stands on, and each member's place on that."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...collision.clearance import Clearance
from ...maths.arrays import Array
from ...maths.polylines import sampled, stations
from ...maths.series import at
from ...maths.vectors import direction, yaws_of
from ...navigation.planner import Planner
from ..itinerary import GoTo
from ..params import DirectingParams
from ..shot import ActorSpec, AgentSpec
from .ways import Ways, route_between, spot_at


class Member(NamedTuple):
    actor: ActorSpec
    station: float
    place: GoTo


class Queue(NamedTuple):
    head: GoTo  # the place that it leads to
    line: Array  # from there, as offsets, so that it goes along with a place that moves
    heading: float  # in which the line goes on
    members: tuple[Member, ...] = ()

    @property
    def length(self) -> float:
        return self.members[-1].station if self.members else 0.0


def joining_distance(ways: Ways, actor: ActorSpec) -> float:
    """From those who wait, at which an actor takes its turn among them."""
    return 4 * actor.half_length + ways.shot.params.directing.joining_time * actor.speed_scale


def new_queue(ways: Ways, actor: ActorSpec, start: Array, head: GoTo, frame: int) -> Queue:
    """It runs back from the way that the stop faces, or else back along the route of the first to come."""
    point = at(head.places, frame)
    route = route_between(ways.planner_at(actor, start, frame), start, point, head.size).points[::-1]
    back = sampled(route, stations(route), np.array([4 * actor.half_length]))[0] - route[0]
    heading = math.atan2(back[1], back[0]) if head.facing is None else float(at(head.facing, frame)) + math.pi
    return Queue(head, route[:1] - point, heading)


def joined_by(ways: Ways, queue: Queue, actor: ActorSpec, frame: int) -> Queue:
    station = station_behind(queue.members, actor, ways.shot.params.directing)
    queue = lengthened(ways, queue, actor, station, frame)
    return queue._replace(members=(*queue.members, member_at(queue, actor, station)))


def moved_up(queue: Queue, is_clear: Callable[[ActorSpec, GoTo], bool], params: DirectingParams) -> Queue:
    """Each waits until the one in front has made room, so that moving up runs back along the queue."""
    members: list[Member] = []
    for member in queue.members:
        station = station_behind(members, member.actor, params)
        ahead = member_at(queue, member.actor, station) if station < member.station else member
        members.append(ahead if ahead is member or is_clear(member.actor, ahead.place) else member)
    return queue._replace(members=tuple(members))


def station_behind(members: Sequence[Member], actor: ActorSpec, params: DirectingParams) -> float:
    ahead = members[-1].station + members[-1].actor.half_length if members else actor.half_length
    return ahead + params.queue_gap * actor.half_width + actor.half_length


def member_at(queue: Queue, actor: ActorSpec, station: float) -> Member:
    """Where the line could go no further, the rest gather at its end. A car is not made to park in it."""
    place, ahead = sampled(queue.line, stations(queue.line), np.array([station, station - 2 * actor.half_length]))
    facing = yaws_of((ahead - place)[None]) if isinstance(actor, AgentSpec) else None
    return Member(actor, station, GoTo(queue.head.places + place, facing=facing))


def lengthened(ways: Ways, queue: Queue, actor: ActorSpec, length: float, frame: int) -> Queue:
    origin, stride = at(queue.head.places, frame), 2 * actor.half_width
    line, heading = queue.line + origin, queue.heading
    planner = ways.planner_at(actor, line[0], frame)
    while stations(line)[-1] < length:
        turns = (heading + math.radians(turn) for turn in ways.shot.params.directing.queue_turns)
        ends = ((turn, end) for turn in turns if (end := next_in_line(planner, line, direction(turn) * stride)))
        heading, end = next(ends, (heading, None))
        if end is None:
            break
        line = np.vstack([line, end.foot[:3]])
    return queue._replace(line=line - origin, heading=heading)


def next_in_line(planner: Planner, line: Array, stride: Array) -> Clearance | None:
    """A stride on, unless the one after it would meet a wall, stairs, a moving walkway or the line itself."""
    body, start, length = planner.body, spot_at(planner, line[-1]), math.hypot(*stride)
    way = tuple((stride / length).tolist())
    end, _, normal = body.cast(start, way, 2 * length)
    is_level = abs(end.foot.z - start.foot.z) <= body.step_height
    is_apart = (np.linalg.norm(line[:-1] - end.foot[:3], axis=1) > 2 * length).all()
    is_free = normal is None and is_level and is_apart and not planner.is_on_walkway(end.foot[:3])
    return body.cast(start, way, length).end if is_free else None
