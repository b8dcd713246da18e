"""Joining a retake's channels to the keys that stay."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Array
from ..maths.easing import smoothstep
from .channels import Channel

FADE_SECONDS = 0.4  # over which what keys cannot tell a simulation, such as the state of a spring, dies away


class KeptKeys(NamedTuple):
    """Of one channel, from the first frame to that of the join. Both have a column per component."""

    values: Array
    is_key: Array


def joined_to(kept: KeptKeys, channel: Channel, fps: float) -> Channel:
    join, values = len(kept.values) - 1, channel.values.copy()
    if not channel.is_switch:
        if channel.path.endswith("quaternion") and kept.values[-1] @ values[join] < 0:
            values = -values
        step = kept.values[-1] - values[join]
        whole_turns = np.rint(step / math.tau) * math.tau if channel.path.endswith("euler") else 0.0
        lasting = step if channel.is_cumulative else whole_turns  # or they would be unwound
        share = 1 - np.arange(len(values) - join)[:, None] / (FADE_SECONDS * fps)
        values[join:] += lasting + (step - lasting) * smoothstep(share)
    values[: join + 1] = kept.values
    return channel._replace(values=values)
