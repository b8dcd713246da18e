"""Which of a model's vertices spin with a wheel, and which only steer with it. Points are in a layout's frame."""

from __future__ import annotations

import math

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import lengths
from .discs import Wheel
from .parts import Part

CALIPER_WORDS = {"caliper", "calipers", "calliper", "callipers"}
FORK_WORDS = {"fork", "forks", "handlebar", "handlebars", "handle", "steering"}
MUDGUARD_WORDS = {"fender", "mudguard"}
MAX_RAKE = math.radians(40)


def collect_wheel_parts(wheel: Wheel, local: dict[Part, Array], middle: float) -> None:
    """Find everything that turns with a tyre: its rim, nuts and brake."""
    inside: dict[Part, list[Array]] = {}
    offsets: dict[Part, Array] = {}
    depth = wheel.half_width / wheel.radius + 0.4

    for part, points in local.items():
        along, offsets[part] = wheel.offsets(points)
        reach = lengths(offsets[part])
        within = (reach < wheel.corners) & (np.abs(along) < depth)
        if not within.any():
            continue
        is_own_side = ((points[:, 0] - middle) * wheel.side > 0) | (wheel.side == 0)
        halves = [half for island in part.islands if len(half := island[is_own_side[island]])]
        is_all_wheel = all(within[half].all() for half in halves)
        for half in halves:
            offset = offsets[part][half]
            is_tyre = reach[half].max() < wheel.corners and np.ptp(offset[:, 1]) > 1.8 and is_centred(offset)
            is_inside = within[half].all() and (is_all_wheel or reach[half].max() < 1.02)
            if is_inside or (is_tyre and within[half].any()):
                inside.setdefault(part, []).append(half)

    shapes = {part: offsets[part][np.concatenate(found)] for part, found in inside.items()}
    for part, found in inside.items():
        if part.words & CALIPER_WORDS:
            wheel.steering[part] = found
        elif is_centred(shapes[part]):
            wheel.spinning[part] = found
        elif len(shapes[part]) * 3 < len(part.points):  # a bit of the body that reaches into the wheel
            if centred := [half for half in found if is_centred(offsets[part][half])]:
                wheel.spinning[part] = centred
        else:  # nuts and spokes come in sets, and a caliper is alone
            is_one_of_a_set = sum(len(shape) == len(shapes[part]) for shape in shapes.values()) > 2
            (wheel.spinning if is_one_of_a_set else wheel.steering)[part] = found


def is_centred(offsets: Array) -> bool:
    return math.hypot(*(offsets.min(axis=0) + offsets.max(axis=0)) / 2) < 0.15


def collect_fork(wheels: list[Wheel], local: dict[Part, Array]) -> None:
    """A two-wheeler's fork and handlebar, by name. The wheel nearest to them then steers about the fork's rake."""
    tyres = {wheel.source for wheel in wheels}
    if not (fork := [part for part in local if part.words & FORK_WORDS and part not in tyres]):
        return
    points = np.concatenate([local[part][part.solid()] for part in fork])
    _, y, z = points[points[:, 2] >= np.percentile(points[:, 2], 75)].mean(axis=0)
    wheel = min(wheels, key=lambda wheel: abs(wheel.hub[1] - y))
    rake = np.clip(math.atan2(y - wheel.hub[1], z - wheel.hub[2]), -MAX_RAKE, MAX_RAKE)
    wheel.kingpin = np.array([0.0, math.sin(rake), math.cos(rake)])
    for part in [*fork, *(part for part in local if part.words & MUDGUARD_WORDS and part not in tyres)]:
        if min(wheels, key=lambda wheel: abs(wheel.hub[1] - local[part][:, 1].mean())) is wheel:
            wheel.spinning.pop(part, None)
            wheel.steering[part] = part.islands
