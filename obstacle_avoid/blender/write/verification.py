"""Checking that a bake plays as it was simulated, whatever might override or resample the keys."""

from __future__ import annotations

import math

import numpy as np
from bpy.types import Scene

from ...animation.bindings import ShotBindings
from ...animation.channels import rows
from ...maths.vectors import lengths, normalize
from ...sim.motion import Motion
from ...sim.shot import Shot
from ..conflicts import is_aimed
from ..evaluation import evaluate
from ..rigs.detection import model_matrices
from ..visibility import Visibility, revealed

SAMPLES = 3  # frames
MAX_SHIFT = 10  # times the tolerance of key reduction on one axis
MANY_KEYS, KEY_BYTES = 2_000_000, 73
MAX_TURN = 0.02  # radians


def playback_faults(scene: Scene, shot: Shot, bindings: ShotBindings, motion: Motion) -> list[str]:
    """A warning for each actor that is not where it was simulated. Leaves the scene on one of the frames checked."""
    frames = np.unique(np.linspace(0, shot.frame_count - 1, SAMPLES).astype(int))
    transforms, origins, turns, tolerance = zip(*bindings.poses(motion, frames))
    objects, shown = [transform.owner for transform in transforms], Visibility(scene).shown
    played = np.empty((len(objects), len(frames), 4, 4))
    is_evaluated = np.empty(played.shape[:2], bool)  # False while an object is keyed hidden
    with revealed(scene, [obj for obj in objects if obj not in shown]):
        # Ending on the playhead's frame saves evaluating the scene again to go back to it.
        playhead = scene.frame_current - shot.first_frame
        for index, frame in sorted(enumerate(frames.tolist()), key=lambda sample: sample[1] == playhead):
            scene.frame_set(shot.first_frame + frame)
            depsgraph = evaluate()
            played[:, index] = model_matrices([obj.evaluated_get(depsgraph) for obj in objects])
            is_evaluated[:, index] = [not obj.hide_viewport for obj in objects]

    unbaked = np.empty((len(objects), len(frames), 3, 3))
    for own, transform in zip(unbaked, transforms):
        matrices = transform.space @ transform.basis
        own[:] = (rows(matrices, frames) if transform.is_animated else matrices[:1])[:, :3, :3]
    shift = lengths(played[..., :3, 3] - origins)
    axes = [normalize(linear.swapaxes(2, 3)) for linear in (played[..., :3, :3], np.array(turns) @ unbaked)]
    turn = lengths(axes[0] - axes[1]).max(axis=2) * [[not is_aimed(obj)] for obj in objects]
    rounding = 1e-6 * np.abs(origins).max(axis=2)  # keys hold 32 bits
    is_shifted = is_evaluated & ~(shift <= MAX_SHIFT * np.array(tolerance)[:, None] + rounding)
    is_turned = is_evaluated & (turn > MAX_TURN)
    faults = []
    for index in np.flatnonzero((is_shifted | is_turned).any(axis=1)).tolist():
        worst = int((shift if is_shifted[index].any() else turn)[index].argmax())
        off = (
            f"{shift[index, worst]:.3g} units" if is_shifted[index].any() else f"{np.degrees(turn[index, worst]):.0f}°"
        )
        faults.append(
            f'"{objects[index].name}" plays {off} off its bake on frame {shot.first_frame + frames[worst]}, so it may '
            "touch things. Remove what overrides its keys, such as a constraint, a script or a parent's uneven scale"
        )
    return faults


def wheel_aliasing_warnings(shot: Shot, motion: Motion) -> list[str]:
    warnings = []
    for spec, car in zip(shot.cars, motion.cars):
        half_turns = float(np.abs(np.diff(car.wheels[:, :, 2], axis=0)).max(initial=0)) / math.pi
        if half_turns > 1:
            warnings.append(
                f'The wheels of "{spec.name}" turn more than half a revolution per frame, so they will play '
                f"backward in a glTF export. Bake at {math.ceil(shot.fps * half_turns)} fps or more, "
                f"or lower its Speed by {math.ceil(100 - 100 / half_turns)}%"
            )
    return warnings


def key_count_warnings(bindings: ShotBindings, shot: Shot) -> tuple[str, ...]:
    count = sum(character.key_count(shot.frame_count) for character in bindings.characters.values())
    warning = (
        f"The characters' bones take about {count / 1e6:.0f} million keys, or {count * KEY_BYTES / 1e6:.0f} MB. "
        "For extras, set Character > Output (cycle_output) to Strips"
    )
    return (warning,) if count > MANY_KEYS else ()
