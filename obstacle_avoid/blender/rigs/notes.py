"""What the user is told of a new rig: all that looks like a wheel and will not roll."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from .parts import Part
from .steering_wheel import is_named_steering_wheel
from .wheel_parts import FORK_WORDS
from .wheels import Layout

GUESSED = "The front is a guess. If it is wrong, press Flip Direction"
NO_WHEELS = "No separate wheels were found, so the car drives as one body"
ONE_AXLE = "Only one axle was found. Separate the other wheels from the body, then press Refit Wheels"
NO_FORK = (
    'No object is named "Fork" or "Handlebar", so the front wheel steers alone. Name them, then press Refit Wheels'
)
SEVERAL = "Its wheels belong to separate bodies. If these are several vehicles, undo, and select one at a time"
WHEEL_WORDS = {"wheel", "wheels", "tyre", "tyres", "tire", "tires"}
BODY_WORDS = {"spare", "arch", "arches", "well", "wells", "house", "guard", "cover"}
MOST_NAMED = 4


def wheel_notes(parts: list[Part], layout: Layout, is_trailer: bool) -> Iterator[str]:
    wheels = layout.wheels
    if not wheels:
        yield NO_WHEELS.replace("car drives", "trailer follows") if is_trailer else NO_WHEELS
    elif not is_trailer and np.ptp([wheel.hub[1] for wheel in wheels]) < wheels[0].radius:
        yield ONE_AXLE
    elif layout.is_single_track and not any(part.words & FORK_WORDS for own in wheels for part in own.steering):
        yield NO_FORK
    if is_several_vehicles(parts, layout):
        yield SEVERAL

    turning = {part for wheel in wheels for part in (*wheel.spinning, *wheel.steering)}
    named = [part for part in parts if is_named_wheel(part) and part not in turning]
    if still := list(dict.fromkeys(part.obj.name for part in (*named, *(own.source for own in layout.unpaired)))):
        names = ", ".join(f'"{name}"' for name in still[:MOST_NAMED]) + " and others" * (len(still) > MOST_NAMED)
        yield f"What looks like a wheel in {names} does not roll. Put it in a wheel slot, then press Refit Wheels"


def is_several_vehicles(parts: list[Part], layout: Layout) -> bool:
    """Whether a gap as wide as a wheel runs right through the model, with a wheel and more on either side."""
    turning = {part for wheel in layout.wheels for part in (*wheel.spinning, *wheel.steering)}
    for axis in (0, 1) if layout.wheels else ():
        along = [part.points[part.solid()] @ layout.axes[axis] for part in parts]
        low, high = np.array([own.min() for own in along]), np.array([own.max() for own in along])
        for start in low:
            is_before = low < start
            gap = start - high[is_before].max(initial=-np.inf)
            kinds = {(side, part in turning) for side, part in zip(is_before.tolist(), parts)}
            if gap > 2 * layout.wheels[0].radius and len(kinds) == 4:
                return True
    return False


def is_named_wheel(part: Part) -> bool:
    return bool(part.words & WHEEL_WORDS) and not (part.words & BODY_WORDS or is_named_steering_wheel(part.words))
