"""Where one foot goes: it is held in a footprint through each stance, and clears the ground from one to the next.

The result is a correction to the blended clips, so the roll from heel to toe and the swing keep their character.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import clamp, ramp, smoothstep
from ...maths.rotations import turned, turns_by
from ...maths.series import blurred, runs_of, widened
from ...maths.transforms import rotations_about
from ...maths.vectors import direction, dot, lengths, normalize
from .clips import at_shares
from .ground import Ground
from .params import PARAMS

SHIFT, TILT, TWIST = slice(0, 3), slice(3, 6), 6  # the columns of a correction: the last two turn about the ankle


class Footprint(NamedTuple):
    shift: Array  # from where the clips would put the foot, at no height
    tilt: Array  # a rotation vector
    is_level: bool


class FootPath:
    def __init__(self, points: Array, ground: Ground, height: float, fps: float) -> None:
        """`points` are the ankle and the sole by frame, in the floor's space, as the clips have them."""
        self.ankle, self._sole = points[:, 0], points[:, 1:] - points[:, :1]
        self._ground, self._height, self._fps, self._params = ground, height, fps, PARAMS.planting
        self._travel = lengths(self.ankle[:, :2] - ground.feet[:, :2]).min()
        self._reach = ground.step_height + self._travel  # the ground under a long animal's hooves may slope away

    def corrections(self, is_down: Array, freedom: Array) -> Array:
        """By frame."""
        found, stances = np.zeros((len(is_down), TWIST + 1)), self._stances(is_down)
        prints = [self._hold(found, *stance, freedom) for stance in stances]
        edges = [(-1, 0), *stances, (len(found), len(found))]
        for number, ((_, start), (end, _)) in enumerate(pairwise(edges)):
            if start < end:
                pair = prints[max(number - 1, 0) : number + 1]
                is_level = all(own.is_level for own in pair) and np.ptp([own.shift[2] for own in pair] or 0) < 1e-6
                self._swing(found, start, end, pair[0].shift[2] if pair and is_level else None)
        return found

    def on_its_toes(self, place: Array, turns: Array, hip: Array, shortfall: Array) -> tuple[Array, Array]:
        """The ankle's place and the foot's turn, with the heel raised where the leg falls short.

        A foot that is out in front on the agent's own level lands on its heel as before.
        """
        params, sole, ground = self._params, self._sole @ turns.swapaxes(1, 2), self._ground
        ways = rotations_about(2, ground.yaw)[:, :, 0]
        toe = sole[:, dot(sole, ways[:, None]).mean(axis=0).argmax()]
        is_lower = place[:, 2] + sole[..., 2].min(axis=1) < ground.feet[:, 2] - params.stair_rise * self._height
        wanted = np.maximum(shortfall - params.heel_slack * self._height, 0) * (is_lower | (dot(place - hip, ways) < 0))
        raised = np.arcsin(((enveloped(wanted, self._fps) - toe[:, 2]) / lengths(toe)).clip(-1, 1))
        angle = np.maximum(np.minimum(raised, params.steepest_foot) - np.arcsin(-toe[:, 2] / lengths(toe)), 0)
        tip = turns_by(normalize(np.cross((0, 0, 1), toe)) * angle[:, None])
        moved, most = place + toe - turned(tip, toe), params.stair_rise * self._height / 2
        for frame in np.flatnonzero(angle > params.least_heel_angle).tolist():  # it is to touch as it did
            before, after = place[frame] + sole[frame], moved[frame] + sole[frame] @ tip[frame].T
            moved[frame, 2] += clamp(self._depth(frame, after) - self._depth(frame, before), -most, most)
        return moved, tip @ turns

    def _stances(self, is_down: Array) -> list[tuple[int, int]]:
        """A swing that would get the foot nowhere is left out."""
        params, ground = self._params, self._ground
        turns = params.turning_arm * self._height * np.abs(np.diff(ground.yaw))
        travelled = np.append(0, np.cumsum(lengths(np.diff(ground.feet[:, :2], axis=0)) + turns))
        found: list[tuple[int, int]] = []
        placed = 0.0
        for start, end in runs_of(is_down):
            here = travelled[(start + end) // 2]
            if here - placed < params.least_step * self._height:
                start = found.pop()[0] if found else 0
            else:
                placed = here
            found.append((start, end))
        if found and travelled[-1] - placed < params.least_step * self._height:
            found[-1] = found[-1][0], len(is_down)
        return found

    def _hold(self, found: Array, start: int, end: int, freedom: Array) -> Footprint:
        """In the middle of its stance the foot is where the clips have it, and its lowest point never slides."""
        frames, middle = slice(start, end), (end - start - 1) // 2
        twist = self._ground.yaw[start + middle] - self._ground.yaw[frames]
        points = self.ankle[frames, None] + self._sole[frames] @ rotations_about(2, twist).swapaxes(1, 2)
        heights = points[..., 2] - points[..., 2].min(axis=1, keepdims=True)
        lowest, rows = np.maximum(heights[1:], heights[:-1]).argmin(axis=1), np.arange(len(points) - 1)
        slid = np.vstack([np.zeros(3), np.cumsum(points[rows + 1, lowest] - points[rows, lowest], axis=0)])
        shift = slid[middle] - slid
        shift[:, 2] = -points[..., 2].min(axis=1)
        shift += ((0, 0, -1) * self._ground.feet[frames] - shift) * freedom[frames, None]

        way, centre = direction(self._ground.yaw[start + middle]), points[middle].mean(axis=0) * (1, 1, 0)
        along = (points + shift[:, None] - centre) @ way  # all through the roll from heel to toe
        centre += way * (along.min() + along.max()) / 2
        footprint = self._footprint(start + middle, centre, np.ptp(along))
        ankle = centre + footprint.shift + (self.ankle[frames] + shift - centre) @ turns_by(footprint.tilt).T
        found[frames, SHIFT], found[frames, TILT], found[frames, TWIST] = (
            ankle - self.ankle[frames],
            footprint.tilt,
            twist,
        )
        return footprint

    def _footprint(self, frame: int, centre: Array, length: float) -> Footprint:
        """On uneven ground, it is moved along the way to where most of the foot is carried."""
        params, way = self._params, direction(self._ground.yaw[frame])
        spacing = (length + 2 * params.toe_margin * self._height) / params.samples
        evenness, half = params.evenness * self._height, params.samples // 2

        def ground_at(steps: Array) -> Array:
            """A row of height and slopes for each. Where there is none, the foot stays level with the agent."""
            places = (centre + way * spacing * steps[:, None]).tolist()
            hits = (self._ground.under(frame, x, y, self._reach) for x, y, _ in places)
            return np.array([hit[2:5] if hit else (np.nan, 0, 0) for hit in hits])

        samples, shift = ground_at(ends := np.array([-half, 0, half])), 0
        z, *slopes = samples[1]
        if not np.abs(samples[:, 0] - z - ends * spacing * (way[:2] @ slopes)).max() < evenness:
            samples = ground_at(np.arange(-half - params.max_shift, half + params.max_shift + 1))
            if np.isnan(samples[:, 0]).all():
                return Footprint(np.array([0, 0, self._ground.feet[frame, 2]]), np.zeros(3), False)
            slopes = np.median(samples[:, 1:], axis=0).tolist()
            under = np.lib.stride_tricks.sliding_window_view(np.nan_to_num(samples[:, 0], nan=-np.inf), 2 * half + 1)
            under = under - np.arange(-half, half + 1) * spacing * (way[:2] @ slopes)
            tops, shifts = under.max(axis=1), np.arange(-params.max_shift, params.max_shift + 1)
            overhang = 1 - (under > tops[:, None] - evenness).mean(axis=1)
            best = (np.abs(shifts) / params.samples + params.overhang_cost * overhang).argmin()
            shift, z = shifts[best], tops[best]
        gradient = np.hypot(*slopes)
        tilt = np.array([slopes[1], -slopes[0], 0]) * (np.arctan(gradient) / gradient if gradient else 0)
        return Footprint(way * spacing * shift + (0, 0, z), tilt, len(samples) == len(ends) and gradient < 1e-6)

    def _swing(self, found: Array, start: int, end: int, level: float | None) -> None:
        """`level` is the height of the ground, if that is the same from one footprint to the next."""
        params, last, frames = self._params, len(found) - 1, slice(start, end)
        before, after, count = max(start - 1, 0), min(end, last), end - start + 1
        share = np.arange(1, count)[:, None] / count
        # It leaves and lands at the rate of the stances, or the foot would jerk off the ground.
        leaving, landing = found[before] - found[max(before - 1, 0)], found[min(after + 1, last)] - found[after]
        found[frames] = found[before] + (found[after] - found[before]) * smoothstep(share)
        for rate, along in ((leaving, share), (-landing, 1 - share)):
            found[frames] += (
                rate * count * along * (1 - along) ** 2 * np.exp(-count * along / (params.rate_time * self._fps))
            )

        ends = self.ankle[[before, after]] + found[[before, after], SHIFT]
        if level is None:  # a toe is close to the next riser, and a heel to the last
            rise = (ends[1, 2] - ends[0, 2]) / (params.stair_rise * self._height)
            first, final = params.stair_delay * clamp(rise, 0, 1), 1 - params.stair_delay * clamp(-rise, 0, 1)
            line = np.vstack([ends[0], self.ankle[frames] + found[frames, SHIFT], ends[1]])
            found[frames, :2] += (at_shares(line, ramp(share[:, 0], first, final)) - line[1:-1])[:, :2]

        points = (self.ankle[frames] + found[frames, SHIFT])[:, None] + self._sole[frames] @ turns_of(
            found[frames]
        ).swapaxes(1, 2)
        if level is None:
            depth = np.array(
                [self._depth(frame, self._outline(frame, point)) for frame, point in enumerate(points, start)]
            )
        else:
            depth = level - points[..., 2].min(axis=1)
        twist = params.turning_arm * self._height * abs(self._ground.yaw[after] - self._ground.yaw[before])
        lift = min(params.lift * self._height, params.lift_share * (lengths(ends[1] - ends[0]) + twist))
        needed, lead = (
            np.maximum(depth + lift * np.sin(np.pi * share[:, 0]) ** params.lift_power, 0),
            params.lift_lead * self._fps,
        )
        eases = smoothstep(np.minimum(share, 1 - share)[:, 0] * count / (2 * lead))
        found[frames, 2] += np.maximum(needed, blurred(widened(needed, round(lead)), lead / 2) * eases)

    def _outline(self, frame: int, sole: Array) -> Array:
        """Its lowest point, and a little beyond its toe and its heel."""
        way = direction(self._ground.yaw[frame])
        along, margin = sole @ way, way * self._params.toe_margin * self._height / 2  # less than a footprint leaves
        return np.array([sole[sole[:, 2].argmin()], sole[along.argmax()] + margin, sole[along.argmin()] - margin])

    def _depth(self, frame: int, points: Array) -> float:
        """Of the one that is deepest under the ground."""
        hits = ((self._ground.under(frame, x, y, self._reach), z) for x, y, z in points.tolist())
        return max((hit.z - z for hit, z in hits if hit), default=0.0)


def enveloped(needed: Array, fps: float) -> Array:
    """Smooth, and hardly ever less."""
    width = PARAMS.planting.drop_time * fps
    return blurred(widened(needed, round(width)), width / 2)


def turns_of(corrections: Array) -> Array:
    return turns_by(corrections[:, TILT]) @ rotations_about(2, corrections[:, TWIST])
