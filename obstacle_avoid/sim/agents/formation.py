"""Where each companion's place is, beside or behind its leader."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...maths.arrays import Array
from ...maths.easing import clamp
from ...maths.vectors import leftward
from .crowd import Crowd


class Leader(NamedTuple):
    position: Array
    velocity: Array
    way: Array  # level, and kept while it stands
    half_width: float
    remaining: float = math.inf


class Place(NamedTuple):
    """A companion's, in its party."""

    rank: int  # in single file
    side: int  # 1 is left
    rise: float = 0.0  # that a flyer keeps over a leader who walks
    abreast: float = 1.0  # falls to 0 as it drops behind
    has_room: bool = True  # beside the leader, some way ahead
    is_in_sight: bool = False  # the way to the place is free
    lag: float = 0.0  # by which it keeps the leader waiting
    keeps_up: bool = False  # or is catching up, which is all the progress that a companion can make


class Formation(NamedTuple):
    leaders: list[Leader]  # by party
    places: dict[int, Place]

    def keeping_up(self) -> list[int]:
        return [index for index, place in self.places.items() if place.keeps_up]


NO_FORMATION = Formation([], {})


def point_of(crowd: Crowd, index: int, leader: Leader, place: Place) -> Array:
    """It swings round the leader as the companion drops behind."""
    params = crowd.params.companions
    radius, angle = crowd.radius[index], place.abreast * math.pi / 2
    gap = max(params.gap_radii * radius, params.gap_spaces * crowd.personal_space[index])
    apart, row = leader.half_width + radius + gap, params.row_spacing * (2 * radius + gap)
    back = math.cos(angle) * (apart + place.rank * row) + place.abreast * (place.rank // 2) * row
    point = leader.position + leftward(leader.way[None])[0] * place.side * math.sin(angle) * apart - leader.way * back
    point[2] = clamp(point[2] + place.rise * crowd.flies[index], *crowd.altitudes[index])
    return point
