"""One actor's bake, and the motion that its keys show."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...maths import ufuncs
from ...maths.arrays import Array
from ...maths.transforms import transformed, turn_of
from ...maths.vectors import dot, yaws_of
from ..directing.ways import Ways
from ..report import Outcome
from ..shot import ActorSpec, AgentSpec, CarSpec


class Take(NamedTuple):
    """One actor's bake, from the shot's first frame to the one after the join."""

    position: Array  # as in a Motion
    rotation: Array  # from x ahead and y left
    is_hidden: Array
    outcome: Outcome | None
    debug_view: Array | None
    trailers: tuple[Array, ...] = ()  # the frames of each, as in a Motion


class Track(NamedTuple):
    """Against the floor, over the frame before each."""

    yaw: Array
    velocity: Array
    yaw_rate: Array


def track_of(ways: Ways, actor: ActorSpec, take: Take) -> Track:
    yaw = np.unwrap(yaws_of(take.rotation[..., 0]))
    yaw += math.tau * round((actor.yaw - yaw[0]) / math.tau)
    moves, turns = np.diff(take.position, axis=0, prepend=take.position[:1]), np.diff(yaw, prepend=yaw[0])
    is_carried = ways.shot.movers and (isinstance(actor, CarSpec) or (isinstance(actor, AgentSpec) and actor.grounded))
    for frame, place in enumerate(take.position[:-1] if is_carried else ()):
        if floor := ways.floor_under(actor, place, frame):
            carried = floor.carries(frame, frame + 1)
            moves[frame + 1] -= transformed(carried, place) - place
            turns[frame + 1] -= turn_of(carried)
    first_shown = int(take.is_hidden.argmin())  # it may appear under way
    moves[first_shown] = moves[min(first_shown + 1, len(moves) - 1)]
    return Track(yaw, moves * ways.shot.fps, turns * ways.shot.fps)


def tilt_and_bank(rotation: Array) -> tuple[Array, Array]:
    return ufuncs.arcsin(rotation[..., 2, 0].clip(-1, 1)), -ufuncs.arctan2(rotation[..., 2, 1], rotation[..., 2, 2])


def steering_of(car: CarSpec, take: Take, track: Track) -> Array:
    """On each frame. Keys tell nothing of it while a car hardly moves, so it is then as it last was."""
    speeds = dot(track.velocity, take.rotation[:, :, 0])
    moves = np.abs(speeds) > car.footprint.half_width / 2
    steers = ufuncs.arctan(car.footprint.wheelbase * track.yaw_rate * moves / np.where(moves, speeds, 1))
    return steers[np.maximum.accumulate(np.arange(len(moves)) * moves)].clip(-car.max_steer, car.max_steer)
