"""A character's clips, measured and laid out so that a pose is one row of numbers, and a blend a weighted sum.

Besides the channels, a row holds what planting needs to know of the pose as Blender shows it: the bases of the legs'
bones and those above them, and each ankle and sole in the space of its control.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.transforms import carried, transformed
from .clips import Clip, Posed, Source, at_shares
from .gaits import Footfall, Stance, Travel, footfall_of
from .legs import Foot, Leg
from .params import PARAMS
from .skeleton import ROTATION, Bone, Poses, packed

FLOOR = "floor"  # the column with the height that the soles stand at


class Measured(NamedTuple):
    clip: Clip  # closed
    posed: Posed | None = None
    travel: Travel | None = None
    stride: float = 0.0  # of the whole clip, in heights, if the user has set it


class Cycle(NamedTuple):
    source: Source
    rows: Array  # evenly spaced, and the last closes it. What it leaves alone is not a number
    frames: float
    negated: tuple[str, ...]  # the quaternions that its source has with the other sign than the walk's
    loops: bool = True


class Gait(NamedTuple):
    """Its rows are evenly spaced by distance, and begin as the first foot is in the middle of its stance."""

    cycle: Cycle
    stride: float  # in heights
    times: Array  # of each row, in frames from the start of its source
    neutral: Array  # the pose that it shrinks to with its stride: the mean, with each leg as it is in mid-stance
    stances: Array  # for each leg, the fields of a Stance


@dataclass(frozen=True, eq=False)
class Character:
    columns: dict[Hashable, slice]  # of each data path, and of each Bone and Leg for planting
    gaits: list[Gait]  # the slowest first
    idle: Cycle | None
    at_stops: dict[int, Cycle]  # by the index of the stop
    legs: list[Leg]  # none unless its feet are planted
    roots: list[Bone]
    height: float  # in the armature's space
    travelling_paths: set[str]  # that have root motion

    def channels_in(self, rows: Array) -> Poses:
        return {key: rows[:, own] for key, own in self.columns.items() if isinstance(key, str) and key != FLOOR}


class Layout:
    def __init__(self, walk: Measured, feet: list[Foot], legs: list[Leg], upright: Array) -> None:
        """`upright` goes from the armature's space to that which `gaits` measures in."""
        self._walk, self._feet, self._legs, self._upright = walk, feet, legs, upright
        lineages = (reversed([*bone.lineage()]) for leg in legs for bone in leg.bones)
        self._bones = list(dict.fromkeys(bone for lineage in lineages for bone in lineage))
        self._reference = self._parts(walk)
        ends = np.cumsum([own.shape[1] for own in self._reference.values()]).tolist()
        self.columns = {key: slice(*own) for key, own in zip(self._reference, zip([0, *ends], ends))}

    def cycle_of(self, measured: Measured) -> Cycle:
        parts, negated = self._parts(measured), []
        for key, rows in parts.items():
            mean, reference = rows[:-1].mean(axis=0), self._reference[key][:-1].mean(axis=0)
            if isinstance(key, Bone):
                rows[:, ROTATION] *= np.copysign(1, mean[ROTATION] @ reference[ROTATION])
            elif isinstance(key, str) and key.endswith("euler"):
                parts[key] = rows - np.rint((mean - reference) / math.tau) * math.tau
            elif isinstance(key, str) and key.endswith("quaternion") and mean @ reference < 0:
                parts[key] = -rows
                negated.append(key)
        return Cycle(measured.clip.source, np.hstack(list(parts.values())), measured.clip.frames, tuple(negated))

    def action_of(self, measured: Measured, paths: Collection[str], standing: Array) -> Cycle:
        """It keys some paths, and has the others as they are in the row `standing`.

        If that leaves the legs where they are, the rest of the body goes on with its idle.
        """
        cycle = self.cycle_of(measured)
        legs = [self.columns[bone] for bone in self._bones]
        if all(np.abs(cycle.rows[:, leg] - standing[leg]).max() < PARAMS.measuring.same_pose for leg in legs):
            for key in self.columns.keys() - paths:
                cycle.rows[:, self.columns[key]] = np.nan
        elif self._legs:
            cycle.rows[:, self.columns[FLOOR]] = standing[self.columns[FLOOR]]
        return cycle

    def gait_of(self, measured: Measured) -> Gait:
        cycle, travel, shares = self.cycle_of(measured), measured.travel, np.linspace(0, 1, len(measured.clip))
        footfall = self._footfall(measured)
        # Planting makes up for a foot that pushes unevenly. Without it, the clip has to be retimed.
        covered = np.append(0, np.cumsum(travel.steps)) / travel.steps.sum() if travel and not self._legs else shares
        start = np.interp(footfall.start, shares, covered)
        laps, distances = np.divmod(start + shares / footfall.repeats, 1)
        times = np.interp(distances, covered, shares)
        rows = at_shares(cycle.rows, times)
        rows -= np.linspace(0, rows[-1] - rows[0], len(rows))
        stride = footfall.stride if self._legs else travel.steps.sum() if travel else 0.0
        return Gait(
            cycle._replace(rows=rows, frames=cycle.frames / footfall.repeats),
            (measured.stride or stride) / footfall.repeats,
            (times + laps) * cycle.frames,
            self._neutral(rows, footfall.stances),
            np.array(footfall.stances),
        )

    def _footfall(self, measured: Measured) -> Footfall:
        if not (measured.posed and measured.travel and self._feet):
            return Footfall([], 0.0, 1, 0.0)
        soles = [transformed(self._upright, measured.posed.points[:, foot.sole]) for foot in self._feet]
        return footfall_of(soles, measured.travel, may_walk=measured is self._walk)

    def _neutral(self, rows: Array, stances: list[Stance]) -> Array:
        neutral = rows[:-1].mean(axis=0)
        for index, (foot, stance) in enumerate(zip(self._feet, stances)):
            leg, flat = self._legs[index] if self._legs else None, at_shares(rows, np.array([stance.middle]))[0]
            trunk = {bone for other in self._feet if other is not foot for bone in other.bone.lineage()}
            lineages = (bone.lineage() for bone in (foot.bone, *(leg.bones if leg else ())))
            bones = {bone for lineage in lineages for bone in lineage if not (bone in trunk or bone.parent is None)}
            bones |= {foot.bone, *foot.toes}
            for key in {leg, *bones, *(path for bone in bones for path in bone.paths)} & self.columns.keys():
                neutral[self.columns[key]] = flat[self.columns[key]]
        return neutral

    def _parts(self, measured: Measured) -> dict[Hashable, Array]:
        parts: dict[Hashable, Array] = dict(measured.clip.poses.items())
        if self._legs and (posed := measured.posed):
            parts |= {bone: packed(bone.basis_for(posed.matrices)) for bone in self._bones}
            for leg in self._legs:
                points = np.hstack([posed.matrices[leg.foot.bone][:, None, :3, 3], posed.points[:, leg.foot.sole]])
                parts[leg] = carried(np.linalg.inv(posed.matrices[leg.control]), points).reshape(len(points), -1)
            lowest = np.median(transformed(self._upright, posed.points)[..., 2].min(axis=1))
            parts[FLOOR] = np.full((len(posed.points), 1), measured.travel.floor if measured.travel else lowest)
        return parts
