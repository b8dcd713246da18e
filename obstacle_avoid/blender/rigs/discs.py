"""One wheel: the disc that some points make, and the axle that it turns about."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from ...maths.arrays import Array
from .parts import Part

ROUNDNESS = 1.2  # a square's corners are 1.41 radii from its middle
TREAD = 0.7  # radii from the hub, at which a tyre begins
MAX_TILT = math.radians(45)  # of an axle, by camber or by steering
TILT_COST = 0.3  # radii of width per radian, so that a lopsided tyre is not taken for a tilted one
SEARCH_STEPS = np.stack(np.meshgrid(*[np.linspace(-1, 1, 7)] * 2), axis=-1).reshape(-1, 2)


@dataclass(eq=False)
class Wheel:
    """Measured in a layout's frame, where x runs across the vehicle and z is up."""

    hub: Array
    radius: float
    half_width: float
    corners: float  # how far it reaches from the hub, in radii
    tread: Array  # the tyre's points
    source: Part
    side: int = 0  # the sign of its x from the centre line. Zero for a lone wheel
    axle: Array = field(default_factory=lambda: np.array([1.0, 0.0, 0.0]))
    kingpin: Array = field(default_factory=lambda: np.array([0.0, 0.0, 1.0]))  # what it steers about
    spinning: dict[Part, list[Array]] = field(default_factory=dict)
    steering: dict[Part, list[Array]] = field(default_factory=dict)  # brake calipers, or a fork

    def offsets(self, points: Array) -> tuple[Array, Array]:
        """In radii from the hub: along the axle, and in the wheel's plane."""
        ahead = np.cross((0.0, 0.0, 1.0), self.axle) / math.hypot(*self.axle[:2])
        offsets = (points - self.hub) @ np.array([self.axle, ahead, np.cross(self.axle, ahead)]).T / self.radius
        return offsets[:, 0], offsets[:, 1:]


def disc_of(source: Part, points: Array, roundness: float = ROUNDNESS) -> Wheel | None:
    low, high = points.min(axis=0), points.max(axis=0)
    hub, (_, along, radius) = (low + high) / 2, ((high - low) / 2).tolist()
    reach = np.hypot(points[:, 1] - hub[1], points[:, 2] - hub[2])
    if not (radius > 0 and along > 0 and max(reach.max(), along, radius) < roundness * min(along, radius)):
        return None
    # A shaft between two wheels is not part of either one's width.
    tread = points[reach > TREAD * radius]
    hub[0], half_width = (tread[:, 0].min() + tread[:, 0].max()) / 2, float(np.ptp(tread[:, 0])) / 2
    return Wheel(hub, radius, half_width, max(ROUNDNESS, 1.01 * float(reach.max()) / radius), tread, source)


def fit_axle(wheel: Wheel) -> None:
    """A tyre is narrowest along its axle, which camber or steering may have tilted."""
    tread, best, span = wheel.tread[:: len(wheel.tread) // 5000 + 1], np.zeros(2), MAX_TILT
    for _ in range(6):
        tilts = best + span * SEARCH_STEPS
        toe, camber = tilts.T
        axles = np.array([np.cos(toe) * np.cos(camber), np.sin(toe) * np.cos(camber), np.sin(camber)])
        widths = np.ptp(tread @ axles, axis=0)
        index = (widths + TILT_COST * wheel.radius * np.hypot(toe, camber)).argmin()
        best, span = tilts[index], span / 3
    wheel.axle = axles[:, index]
    wheel.half_width -= float(np.ptp(tread[:, 0]) - widths[index]) / 2
