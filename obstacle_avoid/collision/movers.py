"""One piece of animated scenery, with all that is fixed to it. A bake knows where it is on every frame."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise, product

import numpy as np
from mathutils import Matrix

from ..maths.arrays import Array, Box
from ..maths.series import runs_of
from ..maths.transforms import carried, rigid_inverses, transformed
from ..maths.vectors import lengths
from .joined import Placed
from .meshes import Mesh, Piece
from .terrain import MeshTerrain

WORTH_WAITING = 12.0  # seconds. Whatever stays for longer is gone round
TERRAINS_KEPT = 256  # a deforming mesh needs trees for each frame, but only for the frames being looked at
JITTER = 1e-5  # of its size, per frame
CORNER_SIGNS = np.array(list(product((-1, 1), repeat=3)))
TILT_STEP = 0.3  # radians, roughly, by which it tips before its faces are sorted into floors and walls anew


@dataclass(frozen=True, eq=False)
class Track:
    """A mesh and a matrix per frame. The mesh is None while the object is hidden."""

    name: str  # as the user knows it. The instances of one object share it
    key: str
    role: str
    meshes: Sequence[Mesh | None]
    matrices: Array

    @cached_property
    def is_rigid(self) -> bool:
        return len(set(self.meshes)) == 1

    @cached_property
    def corners(self) -> Array:
        """Of its own box, in the world, by frame. They are not numbers while it is hidden."""
        return carried(self.matrices, corners_of(self._boxes()))

    def first_corners(self) -> Array:
        return transformed(self.matrices[0], corners_of(box_of(self.meshes[0])))

    def bounds(self) -> tuple[Array, Array]:
        """By frame, the low and the high corner of a box round it. Most tracks never need their `corners`."""
        boxes, linear = self._boxes(), self.matrices[:, :3, :3]
        centres = np.einsum("...ij,...j", linear, boxes[:, 0]) + self.matrices[:, :3, 3]
        halves = np.einsum("...ij,...j", np.abs(linear), boxes[:, 1])
        return centres - halves, centres + halves

    def _boxes(self) -> Array:
        """A Series."""
        return np.array([box_of(mesh) for mesh in (self.meshes[:1] if self.is_rigid else self.meshes)])


def box_of(mesh: Mesh | None) -> Array:
    return mesh.box if mesh else np.full((2, 3), np.nan)


def corners_of(boxes: Array) -> Array:
    return boxes[..., :1, :] + CORNER_SIGNS * boxes[..., 1:, :]


def bounds_of(corners: Array) -> tuple[Array, Array]:
    by_corner = np.ascontiguousarray(corners.swapaxes(0, 1))  # for a quick reduction
    return by_corner.min(axis=0), by_corner.max(axis=0)


def swept_bounds(now: Sequence[Array], before: Sequence[Array]) -> tuple[Array, Array]:
    """By frame, the box round some boxes and where they were before. It is empty while they are not numbers."""
    is_hidden, low, high = np.isnan(now[0]), np.fmin(now[0], before[0]), np.fmax(now[1], before[1])
    low[is_hidden], high[is_hidden] = np.inf, -np.inf
    return low, high


class Mover:
    """Its trees are built in its own space, so one that does not deform needs only one set."""

    def __init__(self, lead: Track, attached: Sequence[Track], fps: float) -> None:
        """The `attached` tracks are rigid, and move with the lead."""
        self.key, self._lead, self._attached, self._fps, self._last = (
            lead.key,
            lead,
            attached,
            fps,
            len(lead.meshes) - 1,
        )
        self.name = lead.name
        self.can_carry = any(own.role != "OBSTACLE" for own in (lead, *attached))
        lows, highs = zip(*(own.bounds() for own in (lead, *attached)))
        now = reduce(np.minimum, lows), reduce(np.maximum, highs)
        self.low, self.high = swept_bounds(now, [np.concatenate([own[:1], own[:-1]]) for own in now])
        self._travels: dict[str | None, Array] = {}  # by the key of a floor
        self._terrains: dict[tuple[object, ...], MeshTerrain] = {}
        self._placed: dict[tuple[int, float], Placed | None] = {}

    def placed(self, frame: int, max_slope: float) -> Placed | None:
        if (key := (min(frame, self._last), max_slope)) not in self._placed:
            if len(self._placed) == TERRAINS_KEPT * 4:
                self._placed.clear()
            terrain = self._terrain(*key)
            self._placed[key] = (
                Placed(self.key, terrain, Matrix(self._to_local[key[0]].tolist()).freeze()) if terrain else None
            )
        return self._placed[key]

    def to_local(self, frames: Array) -> Array:
        return self._to_local[np.minimum(frames, self._last)]

    def bounds(self, frames: Array) -> tuple[Array, Array]:
        frames = np.minimum(frames, self._last)
        return self.low[frames], self.high[frames]

    def extent(self, first: int, last: int) -> Box:
        frames = slice(min(first, self._last), last + 1)
        return tuple(self.low[frames].min(axis=0).tolist()), tuple(self.high[frames].max(axis=0).tolist())

    def deformation(self, frames: Array) -> Array:
        return self._deformation[np.minimum(frames, self._last)] * (frames <= self._last)

    def travel(self, frame: int) -> float:
        return self._travel.item(frame) if frame <= self._last else 0.0

    def bounds_against(self, floor: Mover, first: int, frames: Array) -> tuple[Array, Array]:
        """As `bounds`, if a floor is taken to stay where it is on the frame `first`."""
        to_world = floor._to_world[min(first, self._last)]
        now, before = (self._corners_against(floor, (frames - back).clip(0, self._last)) for back in (0, 1))
        return swept_bounds(bounds_of(transformed(to_world, now)), bounds_of(transformed(to_world, before)))

    def stays_put(self, frame: int, speed: float, floor: Mover | None = None) -> bool:
        ahead = self._travel_against(floor)[frame + 1 : frame + 1 + round(WORTH_WAITING * self._fps)]
        return bool(ahead.max(initial=0) * self._fps <= speed)

    def halts(self) -> Array:
        """By frame, whether it has just come to rest."""
        return self._is_resting & ~np.append(True, self._is_resting[:-1])

    def rests(self) -> list[range]:
        """The spans of frames for which it stands still. The last may go on past the shot's end."""
        spans = runs_of(self._is_resting)
        return [range(first, sys.maxsize if end > self._last else end) for first, end in spans if first < self._last]

    def will_halt(self, frame: int) -> bool:
        """Whether it comes to rest later in the shot, as a ferry or a lift does."""
        return bool(self.halts()[frame + 1 : -1].any())

    def carries(self, first: int, frames: Array | int) -> Array:
        """The matrices that take what rests on it from where that is on one frame to where it is on others."""
        return self._to_world[np.minimum(frames, self._last)] @ self._to_local[min(first, self._last)]

    def _corners_against(self, floor: Mover, frames: Array | slice) -> Array:
        return carried(floor._to_local[frames], self._corners[frames])

    def _travel_against(self, floor: Mover | None) -> Array:
        """By frame. Appearing and vanishing count as infinite."""
        if (key := floor.key if floor else None) not in self._travels:
            corners = self._corners_against(floor, slice(None)) if floor else self._corners
            is_hidden = np.isnan(corners[:, 0, 0])
            travel = np.nan_to_num(lengths(np.diff(corners, axis=0, prepend=corners[:1])).max(axis=1))
            if not self._lead.is_rigid:  # the inside of a box can move while its corners do not
                travel = np.maximum(travel, self._deformation)
            self._travels[key] = np.where(np.diff(is_hidden, prepend=is_hidden[0]), np.inf, travel)
        return self._travels[key]

    @cached_property
    def _corners(self) -> Array:
        return np.concatenate([own.corners for own in (self._lead, *self._attached)], axis=1)

    @property
    def _travel(self) -> Array:
        return self._travel_against(None)

    @cached_property
    def _is_resting(self) -> Array:
        """By frame, until the next. Baked keys and drivers leave a rounding error on what stands still."""
        return np.append(self._travel[1:], 0) <= JITTER * np.nan_to_num(np.ptp(self._corners, axis=1)).max()

    @cached_property
    def _to_world(self) -> Array:
        """Distances must survive the trip into its own space, so any stretch goes into the vertices."""
        rigid = self._lead.matrices.copy()
        linear = rigid[:, :3, :3]
        if (linear == linear[0]).all():  # most things only slide, and a decomposition for each frame is slow
            linear = linear[:1]
        rotations, stretches = np.linalg.qr(linear)
        rigid[:, :3, :3] = rotations * np.where(np.diagonal(stretches, axis1=1, axis2=2) < 0, -1.0, 1.0)[:, None, :]
        return rigid

    @cached_property
    def _to_local(self) -> Array:
        return rigid_inverses(self._to_world)

    @cached_property
    def _stretches(self) -> Array:
        """The lead's matrices in its own space, rounded so that a rigid one has the same on every frame."""
        stretches = self._to_local @ self._lead.matrices
        scale = np.abs(stretches[:, :3, :3]).max(axis=(1, 2), keepdims=True)
        is_first = (np.abs(stretches - stretches[0])[:, :3, :3] <= 1e-4 * scale).all(axis=(1, 2))
        stretches[is_first] = stretches[0]
        stretches[:, :3, 3] = 0
        return stretches

    @cached_property
    def _deformation(self) -> Array:
        found, meshes, stretches = np.zeros(self._last + 1), self._lead.meshes, self._stretches
        is_stretched = np.diff(stretches, axis=0).any(axis=(1, 2)).tolist()
        for frame, (before, mesh) in enumerate(pairwise(meshes), 1):
            if before and mesh and (before is not mesh or is_stretched[frame - 1]):
                is_alike = len(before.vertices) == len(mesh.vertices)
                old, new = (own.vertices if is_alike else corners_of(own.box) for own in (before, mesh))
                found[frame] = lengths(
                    transformed(stretches[frame], new) - transformed(stretches[frame - 1], old)
                ).max()
        return found

    def _terrain(self, frame: int, max_slope: float) -> MeshTerrain | None:
        lead, ups = self._lead, self._to_local[:, :3, 2]
        if (mesh := lead.meshes[frame]) is None:
            return None
        up = ups[0] + TILT_STEP * np.rint((ups[frame] - ups[0]) / TILT_STEP)
        if (key := (mesh.digest, self._stretches[frame].tobytes(), up.tobytes(), max_slope)) not in self._terrains:
            if len(self._terrains) == TERRAINS_KEPT:
                del self._terrains[next(iter(self._terrains))]
            pieces = [Piece(lead.name, mesh, self._stretches[frame], lead.role)] + [
                Piece(track.name, fixed, self._to_local[0] @ track.matrices[0], track.role)
                for track in self._attached
                if (fixed := track.meshes[0])
            ]
            self._terrains[key] = MeshTerrain(pieces, np.zeros(3), max_slope, up / lengths(up))
        return self._terrains[key]
