"""An action as rows of poses, and what makes it a cycle on the spot."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import lengths, normalize
from ..channels import Owner
from .params import PARAMS
from .skeleton import Bone, Poses


class Source(NamedTuple):
    action: Owner
    slot: int
    first: float  # frames
    last: float
    fps: float | None = None  # that it was made for, if it says


@dataclass(frozen=True)
class Clip:
    source: Source
    poses: Poses  # evenly spaced, from the first frame to the last

    def __len__(self) -> int:
        return len(next(iter(self.poses.values())))

    @property
    def frames(self) -> float:
        return max(self.source.last - self.source.first, 1)


class Posed(NamedTuple):
    """A clip as Blender shows it, with its constraints. Both have a row per pose."""

    matrices: dict[Bone, Array]  # in the armature's space
    points: Array  # of the skin, likewise


def closed(clip: Clip) -> Clip:
    """What it misses its first pose by is spread over its length. That also takes root motion out."""
    found = {}
    for path, rows in clip.poses.items():
        gap = rows[-1] - rows[0]
        is_quaternion = path.endswith("quaternion")
        if is_quaternion and rows[-1] @ rows[0] < 0:  # it has turned right round, as a propeller does
            gap = rows[-1] + rows[0]
        elif path.endswith("euler"):
            gap -= np.rint(gap / (2 * np.pi)) * 2 * np.pi
        rows = rows - np.linspace(0, gap, len(rows))
        found[path] = normalize(rows) if is_quaternion else rows
    return replace(clip, poses=found)


def travelling_paths(clip: Clip, height: float) -> list[str]:
    """Those with root motion."""
    least = PARAMS.measuring.root_motion * height
    return [
        path for path, rows in clip.poses.items() if path.endswith("location") and lengths(rows[-1] - rows[0]) > least
    ]


def is_cycle(clip: Clip) -> bool:
    """Whether its rotations end about where they began. A death or a transition does not."""
    turns = [rows for path, rows in clip.poses.items() if ".rotation" in path and np.ptp(rows, axis=0).any()]
    if not turns:
        return True
    rows = np.hstack(turns)
    per_frame = np.linalg.norm(np.diff(rows, axis=0), axis=1).mean() * (len(rows) - 1) / clip.frames
    gap, params = rows[-1] - rows[0], PARAMS.measuring
    return bool(np.linalg.norm(gap) <= params.closure * per_frame or np.abs(gap).max() < params.slow_closure)


def at_shares(rows: Array, shares: Array) -> Array:
    """Between evenly spaced rows, from 0 for the first to 1 for the last."""
    index = np.minimum((place := shares * (len(rows) - 1)).astype(int), len(rows) - 2)
    return rows[index] + (rows[index + 1] - rows[index]) * (place - index).reshape(-1, *[1] * (rows.ndim - 1))
