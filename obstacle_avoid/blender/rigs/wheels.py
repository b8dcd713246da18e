"""Finding road wheels by geometry: they are round, they are low, and they come in mirrored pairs."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object

from ...maths.arrays import Array
from ..meshes import array_of
from .parts import Part

CALIPER_WORDS = {"caliper", "calipers", "calliper", "callipers"}
ROUNDNESS = 1.2  # a square's corners are 1.41 radii from its middle


@dataclass(eq=False)
class Wheel:
    """Measured in a layout's frame, where x runs along the axles and z is up."""

    hub: Array
    radius: float
    half_width: float
    corners: float = ROUNDNESS  # how far it reaches from the hub, in radii
    spinning: dict[Part, list[Array]] = field(default_factory=dict)
    steering: dict[Part, list[Array]] = field(default_factory=dict)  # brake calipers


@dataclass
class Layout:
    axes: Array  # rows: along the axles, along the car, up
    low: Array
    high: Array
    wheels: list[Wheel]

    @property
    def middle(self) -> float:
        return float(np.mean([wheel.hub[0] for wheel in self.wheels] or [(self.low[0] + self.high[0]) / 2]))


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
        collect_wheel_parts(wheel, parts, best)
    return best


def likely_angles(parts: list[Part]) -> list[float]:
    """Models are nearly always built square to their own axes. The tightest rectangle round one covers the rest."""
    largest = max(parts, key=lambda part: float(np.ptp(part.points[part.solid()], axis=0).prod()))
    x, y, _ = max(
        array_of(largest.obj.matrix_world)[:3, :3].T, key=lambda axis: math.hypot(*axis[:2]) / np.linalg.norm(axis)
    )
    points = np.concatenate([part.points[part.solid()] for part in parts])[:, :2]
    points = points[:: len(points) // 20_000 + 1]
    best, span = 0.0, math.pi / 4
    for _ in range(4):
        angles = best + np.linspace(-span, span, 31)
        along, across = points @ [np.cos(angles), np.sin(angles)], points @ [-np.sin(angles), np.cos(angles)]
        best, span = float(angles[(np.ptp(along, axis=0) * np.ptp(across, axis=0)).argmin()]), span / 15
    own = math.atan2(y, x)
    is_square = abs(math.remainder(own - best, math.pi / 2)) < math.radians(3)
    return [angle + quarter for angle in ([own] if is_square else [best, own]) for quarter in (0, math.pi / 2)]


def halves(points: Array, indices: Array, middle: float) -> Iterator[Array]:
    """The left and right of a set of vertices, since one mesh often holds a whole axle."""
    is_left = points[indices, 0] > middle
    return (half for half in (indices[is_left], indices[~is_left]) if len(half))


def layout_along(parts: list[Part], axes: Array, picked: Collection[Object]) -> Layout:
    local = {part: part.points @ axes.T for part in parts}
    solid = np.concatenate([points[part.solid()] for part, points in local.items()])
    low, high = solid.min(axis=0), solid.max(axis=0)
    middle = float(np.mean(np.percentile(solid[:, 0], [0.5, 99.5])))
    discs: list[Wheel] = []
    for part, points in local.items():
        if not picked or part.obj in picked:
            groups = [*part.islands, part.solid()]
            found = [
                disc_of(points[half]) for group in groups if len(group) >= 10 for half in halves(points, group, middle)
            ]
            if picked and not any(found):  # the user's choice overrides the roundness test
                found = [disc_of(points[half], math.inf) for half in halves(points, part.solid(), middle)]
            discs += filter(None, found)

    floor = low[2] if not picked else min((disc.hub[2] - disc.radius for disc in discs), default=0)
    wheels: list[Wheel] = []
    for disc in sorted(discs, key=lambda disc: (-round(math.log(disc.radius), 2), disc.half_width)):
        is_low = disc.hub[2] - floor < 1.45 * disc.radius and disc.radius > 0.02 * (high[1] - low[1])
        is_outboard = abs(disc.hub[0] - middle) > 0.1 * (high[0] - low[0])
        if is_low and is_outboard:
            same = next((wheel for wheel in wheels if shares_hub(wheel, disc, middle)), None)
            if same is None:
                wheels.append(disc)
            elif disc.radius > 0.9 * same.radius and disc.half_width < 1.2 * disc.radius:  # twin tyres
                ends = [wheel.hub[0] + side * wheel.half_width for wheel in (same, disc) for side in (-1, 1)]
                same.hub[0], same.half_width = (min(ends) + max(ends)) / 2, (max(ends) - min(ends)) / 2
    paired = [wheel for wheel in wheels if picked or any(mirrors(wheel, other, middle) for other in wheels)]
    return Layout(axes, low, high, paired)


def disc_of(points: Array, roundness: float = ROUNDNESS) -> Wheel | None:
    low, high = points.min(axis=0), points.max(axis=0)
    hub, (half_width, along, radius) = (low + high) / 2, ((high - low) / 2).tolist()
    reach = np.hypot(points[:, 1] - hub[1], points[:, 2] - hub[2])
    if not (radius > 0 and along > 0 and max(reach.max(), along, radius) < roundness * min(along, radius)):
        return None
    # A shaft between two wheels is not part of either one's width.
    tread = points[reach > 0.7 * radius, 0]
    hub[0], half_width = (tread.min() + tread.max()) / 2, float(np.ptp(tread)) / 2
    return Wheel(hub, radius, half_width, max(ROUNDNESS, 1.01 * float(reach.max()) / radius))


def shares_hub(wheel: Wheel, disc: Wheel, middle: float) -> bool:
    return (wheel.hub[0] > middle) == (disc.hub[0] > middle) and math.dist(wheel.hub[1:], disc.hub[1:]) < wheel.radius


def mirrors(wheel: Wheel, other: Wheel, middle: float) -> bool:
    is_opposite = (wheel.hub[0] > middle) != (other.hub[0] > middle)
    return (
        is_opposite and math.dist(wheel.hub[1:], other.hub[1:]) + abs(wheel.radius - other.radius) < 0.3 * wheel.radius
    )


def collect_wheel_parts(wheel: Wheel, parts: list[Part], layout: Layout) -> None:
    """Find everything that turns with a tyre: its rim, nuts and brake."""
    side = math.copysign(1, wheel.hub[0] - layout.middle)
    inside: dict[Part, list[Array]] = {}
    offsets = {part: np.divide(part.points @ layout.axes.T - wheel.hub, wheel.radius) for part in parts}
    depth = wheel.half_width / wheel.radius + 0.4

    def is_centred(points: Array) -> bool:
        return math.hypot(*(points.min(axis=0) + points.max(axis=0))[1:] / 2) < 0.15

    for part, offset in offsets.items():
        reach = np.hypot(offset[:, 1], offset[:, 2])
        within = (reach < wheel.corners) & (np.abs(offset[:, 0]) < depth)
        is_own_side = (offset[:, 0] * wheel.radius + wheel.hub[0] - layout.middle) * side > 0
        if not within.any():
            continue
        halves_here = [half for island in part.islands if len(half := island[is_own_side[island]])]
        is_all_wheel = all(within[half].all() for half in halves_here)
        for half in halves_here:
            points = offset[half]
            is_tyre = (
                reach[half].max() < wheel.corners
                and np.ptp(points[:, 2]) > 1.8
                and is_centred(points)
                and within[half].any()
            )
            if is_tyre or (within[half].all() and (is_all_wheel or reach[half].max() < 1.02)):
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
