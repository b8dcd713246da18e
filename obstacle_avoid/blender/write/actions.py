"""Writing a bake's actions. They are built unattached, so that cancelling leaves the objects unchanged."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import product
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action, Object

from ...animation.channels import Channel, Negation, ObjectChannels
from ...animation.joins import KeptKeys, joined_to
from ...animation.key_reduction import keys_to_keep, switch_keys
from ...maths.arrays import Array
from .. import compat
from ..conflicts import TRANSFORM_PATHS
from ..properties import FORMAT_VERSION
from ..snapshots import Snapshot
from . import fcurves
from .baked_keys import kept_keys
from .install import BakedAction, action_name
from .records import BAKE_MARK, CHECKSUM, user_animation
from .renames import group_by_owner
from .strips import SHARED_MARK, Factors

VALUES_PER_BATCH = 2_000_000  # key reduction is fast on many curves at once, and this bounds its memory
TEMPLATE_NAME = "!"  # Blender keeps names sorted, and places one soonest that comes before the others
SLOT_NAME, NEGATION_NAME = "Avoid", "Avoid Signs"

ChannelLayout = tuple[tuple[str, int], ...]  # each channel's data path and width


class Template(NamedTuple):
    """A bake's action, with a constant zero curve for each component of its channels."""

    action: Action
    slot: int
    curves: list[tuple[int, str]]  # the place and the data path of each of those
    paths: list[str]
    carried: dict[str, str]


class ActionWriter:
    """A context. If it is left by an exception, all the actions that it made are removed."""

    def __init__(
        self, frames: range, fps: float, reduce_keys: bool, join: int | None, anew: Collection[Object]
    ) -> None:
        """Up to the frame `join`, counted from the first, the present bakes are kept, but for those of `anew`."""
        self._anew = anew
        self._frames, self._fps, self._reduce_keys, self._join = frames, fps, reduce_keys, join
        self._negations: dict[Negation, Factors] = {}
        self._made: list[Action] = []
        self._templates: dict[tuple[Any, ...], Template] = {}

    def __enter__(self) -> ActionWriter:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        bpy.data.batch_remove(self._made if error else [template.action for template in self._templates.values()])

    def write(self, all_channels: Iterator[ObjectChannels]) -> Iterator[BakedAction]:
        for batch in batches(all_channels):
            keys = self._keys([(own.owner, channel) for own in batch for channel in own.channels])
            templates = [self._template_for(own) for own in batch]
            # Backward, for the reason given at TEMPLATE_NAME.
            actions = [self._copy(template, own.owner) for template, own in zip(templates[::-1], batch[::-1])][::-1]
            for (obj, channels, strips, _), template, action in zip(batch, templates, actions):
                curves = compat.curves_of(action, template.slot)[:]
                checksum, switches = 0, {channel.path for channel in channels if channel.is_switch}
                start: Snapshot = {}
                for (index, path), own in zip(template.curves, keys):
                    checksum += fcurves.checksum_of(path, own)
                    if len(own) > 2 or own[1]:  # a constant zero is there already
                        fcurves.write_linear(curves[index], own)
                    if path in switches:
                        fcurves.hold_values(curves[index])
                    elif path in TRANSFORM_PATHS:
                        start.setdefault(path, []).append(own.item(1))
                action[CHECKSUM] = str(checksum)  # too large for an integer property
                tracks = [self._negating(strip) if isinstance(strip, Negation) else strip for strip in strips]
                yield BakedAction(
                    obj, action, template.slot, template.paths, start, template.carried, tracks, self._frames
                )

    def _keys(self, owned: list[tuple[Object, Channel]]) -> Iterator[Array]:
        """For each curve in turn: frame, value, frame, value."""
        if not owned:
            return iter(())
        old_keys = [self._kept(*own) for own in owned]
        channels = [joined_to(old, new, self._fps) if old else new for (_, new), old in zip(owned, old_keys)]
        owners = np.repeat(np.arange(len(channels)), [channel.values.shape[1] for channel in channels])
        values = np.empty((len(self._frames), len(owners)))  # row-major, since all curves are reduced together
        np.concatenate([channel.values for channel in channels], axis=1, out=values)
        if not np.isfinite(values).all():
            raise FloatingPointError("The simulation produced an invalid number")
        tolerance = np.array([channel.tolerance for channel in channels])[owners]
        keep, join = np.ones(values.shape, bool), self._join or 0
        if self._reduce_keys:
            keep[join:] = keys_to_keep(values[join:], tolerance, owners)
        for first, old in zip(owners.searchsorted(np.arange(len(channels))).tolist(), old_keys):
            if old:
                keep[1:join, first : first + old.is_key.shape[1]] = old.is_key[1:join]
        is_switch = np.array([channel.is_switch for channel in channels])[owners]
        keep[:, is_switch] = switch_keys(values[:, is_switch])
        curve, frame = np.divmod(np.flatnonzero(keep.T), len(values))
        keys = np.column_stack([frame + self._frames.start, values[frame, curve]]).astype("f4").ravel()
        keys += 0  # which turns -0 into 0, as it is in a constant curve
        ends = (2 * np.cumsum(np.bincount(curve))).tolist()
        return (keys[start:end] for start, end in zip([0, *ends], ends))

    def _kept(self, obj: Object, channel: Channel) -> KeptKeys | None:
        if self._join is None or obj in self._anew:
            return None
        return kept_keys(obj, channel.path, channel.values.shape[1], np.array(self._frames[: self._join + 1]))

    def _template_for(self, channels: ObjectChannels) -> Template:
        """Copying one is several times faster than making an action's slot, curves and groups."""
        layout = tuple((channel.path, channel.values.shape[1]) for channel in channels.channels)
        key = *user_animation(channels.owner), layout, channels.played
        if key not in self._templates:
            self._templates[key] = self._template(*key)
        return self._templates[key]

    def _template(self, own: Action | None, slot: int, layout: ChannelLayout, played: tuple[str, ...]) -> Template:
        """It keeps the user's curves for all other paths, so that these keep playing."""
        action = self._track(own.copy() if own else bpy.data.actions.new(TEMPLATE_NAME))
        action.use_fake_user = action.use_frame_range = False
        action[BAKE_MARK], paths = FORMAT_VERSION, dict(layout) | dict.fromkeys(played)
        compat.keep_only_slot(action, slot)
        curves, slot = compat.editable_curves(action, slot, SLOT_NAME)
        for curve in [curve for curve in curves if curve.data_path in paths]:
            curves.remove(curve)
        carried = {fcurves.name_of(curve): fcurves.digest_of(curve) for curve in curves}
        wanted = [(path, index) for path, width in layout for index in range(width)]
        for path, index in wanted:
            curve = curves.new(path, index=index)
            curve.auto_smoothing = "NONE"  # linear keys have no use for it, and it doubles the time that handles take
            fcurves.write_linear(curve, np.array([self._frames.start, 0], "f4"))
        group_by_owner(action, slot, list(dict(layout)))
        order = {(own.data_path, own.array_index): place for place, own in enumerate(compat.curves_of(action, slot))}
        return Template(action, slot, [(order[own], own[0]) for own in wanted], list(paths), carried)

    def _negating(self, negation: Negation) -> Factors:
        """One action serves all the copies of a character."""
        if negation not in self._negations:
            action = self._track(bpy.data.actions.new(NEGATION_NAME))
            action[BAKE_MARK] = action[SHARED_MARK] = FORMAT_VERSION
            curves, slot = compat.editable_curves(action, 0, SLOT_NAME)
            for path, index in product(negation.paths, range(4)):
                fcurves.write_linear(curves.new(path, index=index), np.array([self._frames.start, -1], "f4"))
            self._negations[negation] = Factors(action, slot)
        return self._negations[negation]

    def _copy(self, template: Template, obj: Object) -> Action:
        action = self._track(template.action.copy())
        action.name = action_name(obj)
        return action

    def _track(self, action: Any) -> Action:
        self._made.append(action)
        return action


def batches(all_channels: Iterator[ObjectChannels]) -> Iterator[list[ObjectChannels]]:
    batch, size = [], 0
    for object_channels in all_channels:
        batch.append(object_channels)
        size += sum(channel.values.size for channel in object_channels.channels)
        if size > VALUES_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
