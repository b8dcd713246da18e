"""Checking that Blender plays a bake as it was simulated, whatever might override the keys."""

from __future__ import annotations

import numpy as np
from bpy.types import Scene

from ..maths.vectors import lengths, normalize
from ..sim.motion import Motion
from .channels import rows
from .checks import is_aimed
from .evaluation import evaluate
from .reading import Reading
from .rigs.drive import model_matrix
from .visibility import Visibility, revealed

SAMPLES = 6  # frames
MAX_SHIFT = 10  # times what thinning may be off by on one axis
MAX_TURN = 0.02  # radians


def playback_faults(scene: Scene, reading: Reading, motion: Motion) -> list[str]:
    """A warning for each actor that is not where it was simulated. Leaves the scene on some other frame."""
    shot = reading.shot
    frames = np.unique(np.linspace(0, shot.frame_count - 1, SAMPLES).astype(int))
    mounts, origins, turns, tolerance = zip(*reading.poses(motion, frames))
    objects, shown = [mount.obj for mount in mounts], Visibility(scene).shown
    played = np.empty((len(objects), len(frames), 4, 4))
    is_evaluated = np.empty(played.shape[:2], bool)  # an object is not, while it is keyed hidden
    with revealed(scene, [obj for obj in objects if obj not in shown]):
        for index, frame in enumerate(frames.tolist()):
            scene.frame_set(shot.first_frame + frame)
            depsgraph = evaluate()
            played[:, index] = [model_matrix(obj.evaluated_get(depsgraph)) for obj in objects]
            is_evaluated[:, index] = [not obj.hide_viewport for obj in objects]

    unbaked = np.empty((len(objects), len(frames), 3, 3))
    for own, mount in zip(unbaked, mounts):
        own[:] = (rows(mount.space @ mount.basis, frames) if mount.is_animated else mount.space[0] @ mount.basis[0])[
            ..., :3, :3
        ]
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
