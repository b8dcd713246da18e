"""Which animated pieces can come within sight of an actor. The others cannot change its motion.

Everything is measured from above, since how fast an actor climbs does not follow from its speed.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...collision.meshes import Mesh
from ...maths.arrays import Array
from ...maths.vectors import lengths
from ...sim.itinerary import FollowKeys
from ...sim.shot import ActorSpec, AgentSpec, CarSpec
from .tracks import ABSENT, Tracks

SPEED_MARGIN = 2.0  # catching up with keys, and being pushed, can exceed the top speed
SIGHT_TIME = 20.0  # seconds of travel. No actor looks this far for animated obstacles, even along its route
SIGHT_SIZES = 10.0  # and this many of its heights or lengths, for one that hardly moves


class Underway(NamedTuple):
    """The actors of a preview that goes on after an edit, wherever their starts and speeds now say they could be."""

    places: Array  # in world space
    speed: float  # the greatest


class Reach(NamedTuple):
    """A row per actor: how far from a box of starting places it can get by itself, and then see."""

    low: Array
    high: Array
    distance: Array


def reach_of(
    agents: Sequence[AgentSpec],
    cars: Sequence[CarSpec],
    origin: Array,
    frame_count: int,
    fps: float,
    underway: Underway | None,
) -> Reach:
    seconds, present = SPEED_MARGIN * frame_count / fps + SIGHT_TIME, underway.speed if underway else 0.0
    car_speeds = [max(top_speed(car, fps), present) for car in cars]
    pushed = max(car_speeds, default=present)  # a car can push an agent along
    distances = [
        max(top_speed(agent, fps), pushed) * (seconds + agent.look_ahead)
        + SIGHT_SIZES * max(agent.height, 2 * agent.radius)
        for agent in agents
    ]
    for car, speed in zip(cars, car_speeds):
        sensors = abs(car.sensors.ahead) + car.sensors.half_width + car.sensors.length
        stopping = (SPEED_MARGIN * speed) ** 2 / car.braking
        distances.append(speed * seconds + stopping + sensors + car.wall_distance + SIGHT_SIZES * car.size)
    low = high = (np.array([actor.position for actor in (*agents, *cars)]) + origin)[:, :2]
    if underway:
        places = underway.places[:, :2]
        low, high = np.minimum(low, places.min(axis=0)), np.maximum(high, places.max(axis=0))
    return Reach(low, high, np.array(distances))


def top_speed(actor: ActorSpec, fps: float) -> float:
    keyed = (stage.places for stage in actor.itinerary if isinstance(stage, FollowKeys))
    return max([actor.speed_scale, *(fps * lengths(np.diff(places, axis=0)).max(initial=0) for places in keyed)])


def within_reach(tracks: Tracks, reach: Reach) -> Array:
    """A mask of the pieces.

    A piece of any size can push an actor, and a large one can carry it. So on each frame, the reach grows by as much as
    the fastest piece within it moves.
    """
    boxes = ShapeBoxes(tracks)
    low, high = boxes.swept()
    gaps = np.full(len(tracks.keys), np.inf)
    for own_low, own_high, distance in zip(*reach):
        gaps = np.minimum(gaps, np.maximum(low - own_high, own_low - high).max(axis=1) - distance)
    carried = 0.0
    for frame in range(1, len(tracks.matrices)):
        near = np.flatnonzero(gaps <= carried)
        if len(near) in {0, len(gaps)}:
            break
        carried += SPEED_MARGIN * boxes.greatest_move(frame, near)
    return gaps <= carried


class ShapeBoxes:
    """The box of each shape, in its own space."""

    def __init__(self, tracks: Tracks) -> None:
        self._tracks = tracks
        self._centres, self._halves = np.array([mesh.box for mesh, _ in tracks.shapes]).swapaxes(0, 1)

    def swept(self, frames: slice = slice(None)) -> tuple[Array, Array]:
        """The low and the high corner of all the ground that each piece covers on some frames."""
        low, high = (np.full((len(self._tracks.keys), 2), end) for end in (np.inf, -np.inf))
        for shapes, matrices in zip(self._tracks.shape_indices[frames], self._tracks.matrices[frames]):
            (centres, halves), is_there = self._placed(shapes, matrices[:, :2]), (shapes != ABSENT)[:, None]
            np.minimum(low, centres - halves, out=low, where=is_there)
            np.maximum(high, centres + halves, out=high, where=is_there)
        return low, high

    def greatest_move(self, frame: int, pieces: Array) -> float:
        """At most how far any of some pieces takes an actor along, from the frame before to this one."""
        tracks, frames = self._tracks, slice(frame - 1, frame + 1)
        pieces = pieces[(tracks.shape_indices[frames, pieces] != ABSENT).all(axis=0)]
        (old, new), (before, after) = tracks.shape_indices[frames, pieces], tracks.matrices[frames, pieces, :3]
        centres, halves = self._placed(old, after - before)
        moves = np.abs(centres) + halves
        changed = np.flatnonzero(old != new)
        pairs = list(zip(old[changed].tolist(), new[changed].tolist()))
        shifts = {(a, b): greatest_shift(tracks.shapes[a].mesh, tracks.shapes[b].mesh) for a, b in set(pairs)}
        moves[changed] += stretched(after[changed], np.array([shifts[pair] for pair in pairs]).reshape(-1, 3))
        # What rises or falls, as rain does, can push an actor aside only by its own width.
        widths = 2 * stretched(after[:, :2], self._halves[new]).max(axis=1)
        return float((lengths(moves[:, :2]) + np.minimum(moves[:, 2], widths)).max(initial=0))

    def _placed(self, shapes: Array, matrices: Array) -> tuple[Array, Array]:
        """The centre and half the size of each box, along as many axes as the matrices have rows."""
        centres = np.einsum("nij,nj->ni", matrices[:, :, :3], self._centres[shapes]) + matrices[:, :, 3]
        return centres, stretched(matrices, self._halves[shapes])


def stretched(matrices: Array, sizes: Array) -> Array:
    return np.einsum("nij,nj->ni", np.abs(matrices[:, :, :3]), sizes)


def greatest_shift(before: Mesh, after: Mesh) -> Array:
    """Of any vertex, along each axis. If the vertices do not correspond, any may have gone anywhere."""
    if before.vertices.shape == after.vertices.shape:
        return np.abs(after.vertices - before.vertices).max(axis=0)
    return np.ptp(np.concatenate([before.vertices, after.vertices]), axis=0)
