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
    elif layout.is_single_track and not any(part.words & FORK_WORDS for wheel in wheels for part in wheel.steering):
        yield NO_FORK

    turning = {part for wheel in wheels for part in (*wheel.spinning, *wheel.steering)}
    if wheels and is_several_vehicles(parts, layout, turning):
        yield SEVERAL
    named = [part for part in parts if is_named_wheel(part) and part not in turning]
    if still := list(dict.fromkeys(part.obj.name for part in (*named, *(own.source for own in layout.unpaired)))):
        names = ", ".join(f'"{name}"' for name in still[:MOST_NAMED]) + " and others" * (len(still) > MOST_NAMED)
        yield f"What looks like a wheel in {names} does not roll. Put it in a wheel slot, then press Refit Wheels"


def is_several_vehicles(parts: list[Part], layout: Layout, turning: set[Part]) -> bool:
    """Whether a gap as wide as a wheel runs right through the model, with a wheel and more on either side."""
    turns = np.array([part in turning for part in parts])
    for axis in layout.axes[:2]:
        along = [part.points[part.solid()] @ axis for part in parts]
        low, high = np.array([own.min() for own in along]), np.array([own.max() for own in along])
        for start in low:
            is_before = low < start
            is_gap = start - high[is_before].max(initial=-np.inf) > 2 * layout.wheels[0].radius
            if is_gap and all(side.any() and not side.all() for side in (turns[is_before], turns[~is_before])):
                return True
    return False


def is_named_wheel(part: Part) -> bool:
    return bool(part.words & WHEEL_WORDS) and not (part.words & BODY_WORDS or is_named_steering_wheel(part.words))
