"""Which of the things that move count as scenery to each agent, and are cast against and planned round as such.

These are the floor that carries it, and whatever has settled in its way. Other floors near by can be stepped onto.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ...collision.capsule import Capsule
from ...collision.dynamic import DynamicObstacle
from ...collision.joined import Placed
from ...collision.movers import Mover
from ...maths.arrays import Array
from .crowd import Crowd
from .obstacles import Obstacles
from .routes import RouteTable

Keys = dict[int, tuple[str, ...]]  # of obstacles, for the agents that have any


class Joined(NamedTuple):
    solids: Keys  # the carrier is among them
    floors: Keys


class Footing(NamedTuple):
    floors: Keys  # the moving floors that are within each walker's casts
    carriers: dict[int, Mover]  # and the one that it stands on


def footing_of(crowd: Crowd, feet: Array, frame: int) -> Footing:
    found, movers = Footing({}, {}), crowd.movers
    if not movers:
        return found
    reach = 2 * crowd.radius + crowd.look_ahead * crowd.max_speed
    for index in movers.with_floors_near(frame, *crowd.boxes_round(feet, reach), crowd.radius):
        body, still = crowd.bodies[index], crowd.still_terrain(index)
        near = movers.floors_near(frame, feet[index], reach[index] + body.height, body.radius, still.max_slope)
        if near and body.grounded:
            found.floors[index] = tuple(sorted(own.key for own in near))
            if carrier := movers.floor_under(frame, feet[index], still, body.radius):
                found.carriers[index] = carrier
    return found


def joined_to(footing: Footing, settled: Iterable[tuple[str, int]] = ()) -> Joined:
    solids = defaultdict(set, {index: {carrier.key} for index, carrier in footing.carriers.items()})
    for key, index in settled:
        solids[index].add(key)
    return Joined({index: tuple(sorted(keys)) for index, keys in solids.items()}, footing.floors)


def settled_obstacles(
    crowd: Crowd,
    before: Keys,
    obstacles: Obstacles,
    ahead: tuple[RouteTable, Array],
    feet: Array,
    stalled: Array,
    frame: int,
) -> list[tuple[str, int]]:
    """Each one's key, with an agent that has it in its way. `ahead` is the routes, and how far along the agents are.

    A car that only waits counts too, from when an agent is stuck until the car moves.
    """
    known = ((obstacles.as_seen_by(index, key), index) for index, keys in before.items() for key in keys)
    candidates = [(own, index) for own, index in known if own]
    # New ones are looked for only now and then, or a heap coming to rest would have routes planned on every frame.
    if obstacles and frame % (crowd.params.routing.settle_period * crowd.avoidance_period) == 0:
        for places, reach in places_ahead(crowd, *ahead, feet):
            candidates += obstacles.near(frame, frame, places, reach)

    def has_settled(own: DynamicObstacle, index: int) -> bool:
        is_stuck = stalled[index] > crowd.shared_params.progress.trouble_time or own.key in before.get(index, ())
        return own.stays_put(frame, crowd.settled_speed[index]) or (is_stuck and own.key in obstacles.standing_cars)

    return [(own.key, index) for own, index in dict.fromkeys(candidates) if has_settled(own, index)]


def places_ahead(crowd: Crowd, table: RouteTable, along: Array, feet: Array) -> list[tuple[Array, Array]]:
    """Where the agents are and where they are going, each with how far round it they look."""
    params = crowd.params.routing
    spacing = params.horizon * crowd.max_speed / params.settle_samples
    ahead = [table.point_at(along + spacing * number) for number in range(1, params.settle_samples + 1)]
    return [(feet, crowd.sight), *((places, spacing + 2 * crowd.radius) for places in ahead)]


def bodies_among(crowd: Crowd, joined: Joined, obstacles: Obstacles, frame: int) -> list[Capsule]:
    """Each agent's body in its own scenery, as that stands on a frame."""
    if not (joined.solids or joined.floors):
        return crowd.bodies
    bodies = list(crowd.bodies)
    for index in joined.solids.keys() | joined.floors.keys():
        solids, slope = joined.solids.get(index, ()), bodies[index].terrain.max_slope
        floors = (key for key in joined.floors.get(index, ()) if key not in solids)
        bodies[index] = crowd.body_among(index, *(placed(obstacles, keys, frame, slope) for keys in (solids, floors)))
    return bodies


def placed(obstacles: Obstacles, keys: Iterable[str], frame: int, max_slope: float) -> tuple[Placed, ...]:
    return tuple(own for key in keys if (obstacle := obstacles.get(key)) and (own := obstacle.placed(frame, max_slope)))


def with_moving_parts(crowd: Crowd, joined: Joined, frame: int) -> list[int]:
    """The agents whose own scenery has moved since the frame before."""
    lists, movers = [*joined.solids.items(), *joined.floors.items()], crowd.movers.by_key
    return sorted({index for index, keys in lists if any(key in movers and movers[key].travel(frame) for key in keys)})


def changed_between(before: Keys, after: Keys) -> list[int]:
    return [index for index in before.keys() | after.keys() if before.get(index) != after.get(index)]
