"""Hiding an actor, with all its parts, before its entrance and after its exit."""

from __future__ import annotations

from typing import NamedTuple

from ..maths.arrays import Array
from ..maths.series import Series
from .channels import Channel, ObjectChannels, Owner, rows

HIDING_PATHS = ("hide_render", "hide_viewport")


class VisibilityBinding(NamedTuple):
    """For one part."""

    owner: Owner
    switches: dict[str, Series]  # as the user has set or keyed them, by data path

    def object_channels(self, is_absent: Array, frames: slice) -> ObjectChannels:
        hidden = {path: is_absent[frames] | rows(own, frames) for path, own in self.switches.items()}
        return ObjectChannels(self.owner, [Channel(path, own[:, None], 0.0) for path, own in hidden.items()])
