"""Writing a bake's action. It is built unattached, so that giving up half way costs nothing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action, Object

from . import fcurves, versions
from .channels import Channel
from .checks import TRANSFORM_PATHS
from .settings import FORMAT_VERSION
from .stash import BAKE_MARK, Take, user_animation
from .thinning import keys_to_keep

VALUES_PER_BATCH = 1_000_000  # thinning is fast on many curves at once, and this bounds its memory


class Performance(NamedTuple):
    obj: Object
    channels: list[Channel]


def write_takes(
    performances: Iterator[Performance], first_frame: int, thin: bool, made: list[Action]
) -> Iterator[Take]:
    """Each new action goes into `made` before it is filled, for the caller to remove if anything fails."""
    for batch in batches(performances):
        channels = [channel for performance in batch for channel in performance.channels]
        values = np.concatenate([channel.values for channel in channels], axis=1)
        if not np.isfinite(values).all():
            raise FloatingPointError("The simulation produced an invalid number")
        tolerance = np.repeat(
            [channel.tolerance for channel in channels], [channel.values.shape[1] for channel in channels]
        )
        keep = (keys_to_keep(values, tolerance) if thin else np.ones(values.shape, bool)).T
        keys = np.column_stack([np.nonzero(keep)[1] + first_frame, values.T[keep]]).astype("f4").ravel()
        ends = (2 * np.cumsum(keep.sum(axis=1))).tolist()
        per_curve = (keys[start:end] for start, end in zip([0, *ends], ends))
        for obj, own in batch:
            action, curves, slot = new_action(obj, {channel.path for channel in own}, made)
            carried = {fcurves.name_of(curve): fcurves.digest_of(curve) for curve in curves}
            for channel in own:
                for index in range(channel.values.shape[1]):
                    fcurves.write_linear(curves.new(channel.path, index=index), next(per_curve))
            start = {channel.path: channel.values[0].tolist() for channel in own if channel.path in TRANSFORM_PATHS}
            yield Take(obj, action, slot, start, carried)


def batches(performances: Iterator[Performance]) -> Iterator[list[Performance]]:
    batch, size = [], 0
    for performance in performances:
        batch.append(performance)
        size += sum(channel.values.size for channel in performance.channels)
        if size > VALUES_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def new_action(obj: Object, paths: set[str], made: list[Action]) -> tuple[Action, Any, int]:
    """An action with the user's curves for everything but `paths`, so that these keep playing."""
    own, slot = user_animation(obj)
    action: Any = own.copy() if own else bpy.data.actions.new(f"{obj.name} Avoid")
    made.append(action)
    if own:
        action.name, action.use_fake_user, action.use_frame_range = f"{obj.name} Avoid", False, False
        versions.keep_only_slot(action, slot)
    action[BAKE_MARK] = FORMAT_VERSION
    curves, slot = versions.editable_curves(action, slot, obj.name)
    for curve in [curve for curve in curves if curve.data_path in paths]:
        curves.remove(curve)
    return action, curves, slot
