"""All the animated scenery of a shot: what moves as one, and what is near a place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..maths.arrays import Array
from ..maths.boxes import near_pairs
from ..maths.transforms import carried
from ..maths.vectors import lengths
from .joined import Placed, carrier_under
from .movers import Mover, Track
from .relative import Relative
from .terrain import MeshTerrain

MAX_LEADS = 64  # only the largest tracks are tried as something that others are fixed to
SLIP = 1e-3  # of a track's size, by which it may move against another and count as fixed to it
ROUNDING = 1e-6  # of a coordinate, in Blender's 32-bit matrices
RESTING = 0.4  # radii from a floor, within which something rests on it. Less drops it at a slit
MAX_FLOORS = 32  # that are joined to one actor's ground. Every query asks each of them


class MovingScenery:
    def __init__(self, tracks: Sequence[Track], fps: float) -> None:
        self.movers = [Mover(lead, attached, fps) for lead, attached in rigid_groups(tracks)]
        self.by_key = {mover.key: mover for mover in self.movers}
        shape = len(self.movers), len(tracks[0].meshes) if tracks else 1, 3
        self._low = by_frame(np.reshape([mover.low for mover in self.movers], shape))
        self._high = by_frame(np.reshape([mover.high for mover in self.movers], shape))
        self._can_carry = np.array([mover.can_carry for mover in self.movers], bool)
        self._has_floors = bool(self._can_carry.any())
        self._halts = np.cumsum(
            sum((mover.halts() for mover in self.movers if mover.can_carry), np.zeros(shape[1], int))
        )

    def __iter__(self) -> Iterator[Mover]:
        return iter(self.movers)

    def __len__(self) -> int:
        return len(self.movers)

    def near(self, first: int, last: int, low: Array, high: Array) -> list[tuple[Mover, int]]:
        """Each mover that reaches into one of some boxes from one frame to another, with that box's row."""
        if not self.movers:
            return []
        frames = slice(min(first, len(self._low) - 1), last + 1)
        pairs = near_pairs(self._low[frames].min(axis=0), self._high[frames].max(axis=0), low, high)
        return [(self.movers[index], row) for index, row in zip(*(own.tolist() for own in pairs))]

    def around(self, floor: Mover, frame: int, last: int, reach: float) -> list[Relative]:
        """The others that come within reach of a floor from one frame to another, as they are seen from it."""
        low, high = np.array(floor.extent(frame, last))[:, None]
        near = self.near(frame, last, low - reach, high + reach)
        return [Relative(own, floor, frame) for own, _ in near if own is not floor]

    def with_floors_near(self, frame: int, low: Array, high: Array, radius: Array) -> list[int]:
        """The rows of the boxes into which something reaches that is wide enough for that row's `radius`."""
        if not self._has_floors:
            return []
        frame, rows = min(frame, len(self._low) - 1), np.flatnonzero(self._can_carry)
        floors, boxes = near_pairs(self._low[frame, rows], self._high[frame, rows], low, high)
        return np.unique(boxes[self._widths(frame)[rows[floors]] > radius[boxes]]).tolist()

    def floors_near(self, frame: int, point: Array, reach: float, radius: float, max_slope: float) -> list[Placed]:
        """Those on which something of `radius` could stand, the nearest first."""
        if not self._has_floors:
            return []
        frame = min(frame, len(self._low) - 1)
        gaps = np.maximum(self._low[frame] - point, point - self._high[frame]).max(axis=1)
        near = np.flatnonzero((gaps < reach) & self._can_carry & (self._widths(frame) > radius))
        near = near[np.argsort(gaps[near], kind="stable")[:MAX_FLOORS]].tolist()
        found = (self.movers[index].placed(frame, max_slope) for index in near)
        return [own for own in found if own and own.terrain.floor_area > 2 * radius**2]

    def floors_beyond(self, frame: int, point: Array, still: MeshTerrain, radius: float) -> tuple[Placed, ...]:
        """All of them, however far, unless the only one is that under the point."""
        floors = self.floors_near(frame, point, np.inf, radius, still.max_slope)
        return () if len(floors) == 1 and self.floor_under(frame, point, still, radius) else tuple(floors)

    def floor_under(self, frame: int, point: Array, still: MeshTerrain, radius: float) -> Mover | None:
        """The one that carries something of `radius`, which rests on a point."""
        floors = self.floors_near(frame, point, radius, radius, still.max_slope)
        key = carrier_under(still, floors, tuple(point.tolist()), RESTING * radius) if floors else None
        return self.by_key[key] if key else None

    def has_halted(self, since: int, frame: int) -> bool:
        """Whether a floor has come to rest after one frame and by another, as a ferry does at its quay."""
        return bool(
            self._halts[min(frame, len(self._halts) - 1)] > self._halts[min(max(since, 0), len(self._halts) - 1)]
        )

    def _widths(self, frame: int) -> Array:
        return (self._high[frame, :, :2] - self._low[frame, :, :2]).min(axis=1)


def by_frame(corners: Array) -> Array:
    """From rows by mover. Each frame is column-major, as a crowd's arrays are."""
    return corners.transpose(1, 2, 0).copy().swapaxes(1, 2)


def rigid_groups(tracks: Sequence[Track]) -> list[tuple[Track, list[Track]]]:
    """Each track that is fixed to no larger one, with those that are fixed to it, as a cabin is to its ship."""
    groups: dict[Track, list[Track]] = {track: [] for track in tracks}
    rigid = [track for track in tracks if track.is_rigid and track.meshes[0]]
    starts = np.reshape([track.first_corners() for track in rigid], (-1, 8, 3))
    sizes, middles = lengths(starts[:, -1] - starts[:, 0]), starts.mean(axis=1)
    for index in np.argsort(-sizes, kind="stable")[:MAX_LEADS].tolist():
        lead = rigid[index]
        if lead not in groups or not (motion := rigid_motion_of(lead)).size:
            continue
        is_near = (lengths(middles - middles[index]) < sizes[index]) & (sizes <= sizes[index])
        for row in np.flatnonzero(is_near).tolist():
            own = rigid[row]
            if own is not lead and groups.get(own) == [] and moves_by(own, motion, sizes[row]):
                groups[lead].append(own)
                del groups[own]
    return list(groups.items())


def rigid_motion_of(track: Track) -> Array:
    """From where it is on the first frame to where it is on each. Empty if it stretches."""
    motion = track.matrices @ np.linalg.pinv(track.matrices[0])
    linear = motion[:, :3, :3]
    return motion if np.abs(linear @ linear.swapaxes(1, 2) - np.eye(3)).max() < SLIP / 10 else motion[:0]


def moves_by(track: Track, motion: Array, size: float) -> bool:
    """A few frames are tried first, which rules out most."""
    for frames in (slice(None, None, len(motion) // 4 + 1), slice(None)):
        expected = carried(motion[frames], track.corners[0])
        if np.abs(track.corners[frames] - expected).max() > SLIP * size + ROUNDING * np.abs(expected).max():
            return False
    return True
