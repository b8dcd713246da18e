"""Finding road wheels by geometry: they are round and low, and come in mirrored pairs or stand on the centre line."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...maths.arrays import Array
from ..meshes import array_of
from .discs import ROUNDNESS, Wheel, disc_of, fit_axle
from .parts import Part, solid_points
from .wheel_parts import collect_fork, collect_wheel_parts

OUTBOARD = 0.1  # of the model's width. A wheel nearer to the centre line is a lone one
MAX_TOE = math.radians(0.3)


@dataclass
class Layout:
    axes: Array  # rows: across the vehicle, along it, up
    low: Array
    high: Array
    middle: float  # the centre line's x
    wheels: list[Wheel]
    unpaired: list[Wheel]  # they stand on the road, but nothing mirrors them

    @property
    def is_single_track(self) -> bool:
        return bool(self.wheels) and not any(wheel.side for wheel in self.wheels)


def axes_at(angle: float) -> Array:
    return np.array([[math.cos(angle), math.sin(angle), 0], [-math.sin(angle), math.cos(angle), 0], [0, 0, 1]])


def find_layout(parts: list[Part], picked: Collection[Object] = (), axes: Array | None = None) -> Layout:
    """`picked` names the objects that hold the wheels, and `axes` the car's, if these are known."""
    options = [axes] if axes is not None else [axes_at(angle) for angle in likely_angles(parts)]
    layouts = [layout_along(parts, option, picked) for option in options]

    def score(layout: Layout) -> tuple[float, float, bool]:
        width, length, _ = layout.high - layout.low
        return min(len(layout.wheels), 4), -round(math.log(width * length), 1), bool(length >= width)

    best = max(layouts, key=score)
    for wheel in best.wheels:
        fit_axle(wheel)
    # An outline that tapers, as a motorcycle's does, can mislead. Some wheel always points straight ahead.
    toes = [math.atan2(own.axle[1], own.axle[0]) for own in best.wheels]
    if axes is None and toes and (min(toes) > MAX_TOE or max(toes) < -MAX_TOE):
        return find_layout(parts, picked, axes_at(min(toes, key=abs)) @ best.axes)
    local = {part: part.points @ best.axes.T for part in parts}
    for wheel in best.wheels:
        collect_wheel_parts(wheel, local, best.middle)
    if best.is_single_track:
        collect_fork(best.wheels, local)
    return best


def likely_angles(parts: list[Part]) -> list[float]:
    """Models are nearly always built square to their own axes. The tightest rectangle round one covers the rest."""
    largest = max(parts, key=lambda part: float(np.ptp(part.points[part.solid()], axis=0).prod()))
    x, y, _ = max(
        array_of(largest.obj.matrix_world)[:3, :3].T, key=lambda axis: math.hypot(*axis[:2]) / np.linalg.norm(axis)
    )
    points = solid_points(parts)[:, :2]
    points = points[:: len(points) // 20_000 + 1]
    best, span = 0.0, math.pi / 4
    for _ in range(4):
        angles = best + np.linspace(-span, span, 31)
        along, across = points @ [np.cos(angles), np.sin(angles)], points @ [-np.sin(angles), np.cos(angles)]
        best, span = float(angles[(np.ptp(along, axis=0) * np.ptp(across, axis=0)).argmin()]), span / 15
    own = math.atan2(y, x)
    is_square = abs(math.remainder(own - best, math.pi / 2)) < math.radians(3)
    return [angle + quarter for angle in ([own] if is_square else [best, own]) for quarter in (0, math.pi / 2)]


def layout_along(parts: list[Part], axes: Array, picked: Collection[Object]) -> Layout:
    local = {part: part.points @ axes.T for part in parts}
    solid = np.concatenate([points[part.solid()] for part, points in local.items()])
    middle = float(np.mean(np.percentile(solid[:, 0], [0.5, 99.5])))
    layout = Layout(axes, solid.min(axis=0), solid.max(axis=0), middle, [], [])
    discs: list[Wheel] = []
    for part, points in local.items():
        if not picked or part.obj in picked:
            groups = [group for group in (*part.islands, part.solid()) if len(group) >= 10]
            found = [disc for group in groups for disc in discs_in(part, points[group], layout)]
            if picked and not found:  # the user's choice overrides the roundness test
                found = list(discs_in(part, points[part.solid()], layout, math.inf))
            discs += found

    floor = layout.low[2] if not picked else min((disc.hub[2] - disc.radius for disc in discs), default=0)
    least = 0.02 * (layout.high[1] - layout.low[1])
    wheels = merged([disc for disc in discs if disc.hub[2] - floor < 1.45 * disc.radius and disc.radius > least])
    on_road = [wheel for wheel in wheels if wheel.hub[2] - floor < 1.15 * wheel.radius]
    paired = [wheel for wheel in wheels if any(mirrors(wheel, other) for other in wheels)]
    # What is round between two wheels is their axle or its gears, and one round thing alone is a body.
    lone = [wheel for wheel in on_road if not wheel.side and not any(is_coaxial(wheel, other) for other in paired)]
    layout.wheels = paired + lone if len(paired + lone) > 1 else []
    if picked:
        layout.wheels = [wheel for wheel in wheels if wheel.side or not any(is_coaxial(wheel, mate) for mate in paired)]
    layout.unpaired = [wheel for wheel in on_road if wheel.side and wheel not in layout.wheels]
    return layout


def discs_in(part: Part, points: Array, layout: Layout, roundness: float = ROUNDNESS) -> Iterator[Wheel]:
    """A lone wheel, or else one on either side, since one mesh often holds a whole axle."""
    outboard, is_left = OUTBOARD * (layout.high[0] - layout.low[0]), points[:, 0] > layout.middle
    whole = disc_of(part, points, roundness)
    if whole and abs(whole.hub[0] - layout.middle) < outboard and whole.half_width < whole.radius:
        yield whole
        return
    for side, half in ((1, points[is_left]), (-1, points[~is_left])):
        disc = whole if len(half) == len(points) else disc_of(part, half, roundness) if len(half) else None
        if disc and abs(disc.hub[0] - layout.middle) >= outboard:
            disc.side = side
            yield disc


def merged(discs: list[Wheel]) -> list[Wheel]:
    """The largest of those round each hub, widened to take in twin tyres."""
    wheels: list[Wheel] = []
    for disc in sorted(discs, key=lambda disc: (-round(math.log(disc.radius), 2), disc.half_width)):
        same = next((wheel for wheel in wheels if wheel.side == disc.side and is_coaxial(wheel, disc)), None)
        if same is None:
            wheels.append(disc)
        elif disc.radius > 0.9 * same.radius and disc.half_width < 1.2 * disc.radius:
            ends = [wheel.hub[0] + side * wheel.half_width for wheel in (same, disc) for side in (-1, 1)]
            same.hub[0], same.half_width = (min(ends) + max(ends)) / 2, (max(ends) - min(ends)) / 2
    return wheels


def is_coaxial(wheel: Wheel, other: Wheel) -> bool:
    return math.dist(wheel.hub[1:], other.hub[1:]) < wheel.radius


def mirrors(wheel: Wheel, other: Wheel) -> bool:
    unlikeness = math.dist(wheel.hub[1:], other.hub[1:]) + abs(wheel.radius - other.radius)
    return wheel.side * other.side < 0 and unlikeness < 0.3 * wheel.radius
