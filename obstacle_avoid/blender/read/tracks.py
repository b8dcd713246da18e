"""Animated pieces of scenery over a whole shot, as arrays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...collision.meshes import Mesh, Piece
from ...maths.arrays import Array
from .geometry import PlacedMesh, checked_matrices
from .limits import check_animated_pieces

ABSENT = -1  # in place of a shape, on a frame on which the piece is not there


class Shape(NamedTuple):
    mesh: Mesh
    role: str


@dataclass(frozen=True)
class Tracks:
    keys: list[tuple[Object, tuple[int, ...]]]  # each piece's owner, and which of its instances it is
    shapes: list[Shape]
    shape_indices: Array  # by frame and piece
    matrices: Array  # by frame and piece, in 32 bits as Blender has them

    def is_still(self) -> Array:
        """A mask of the pieces that turned out never to change."""
        is_still = (self.shape_indices == self.shape_indices[0]).all(axis=0)
        for matrices in self.matrices[1:]:
            is_still[is_still] = (matrices[is_still] == self.matrices[0, is_still]).all(axis=(1, 2))
        return is_still

    def first_piece(self, index: int) -> Piece:
        """As it is on the first frame on which it is there."""
        frame = (self.shape_indices[:, index] != ABSENT).argmax()
        mesh, role = self.shapes[self.shape_indices[frame, index]]
        return Piece(self.keys[index][0].name_full, mesh, self.matrices[frame, index].astype(float), role)


class TrackRecorder:
    def __init__(self, frame_count: int) -> None:
        self._frame_count = frame_count
        self._pieces: dict[tuple[Object, tuple[int, ...]], int] = {}
        self._shapes: dict[tuple[Mesh, str], int] = {}
        self._frames: list[tuple[Array, Array, Array]] = []  # the pieces that are there, their shapes and matrices

    def add_frame(self, meshes: Iterable[PlacedMesh]) -> None:
        placed, pieces, shapes = list(meshes), self._pieces, self._shapes
        present = [pieces.setdefault(own[:2], len(pieces)) for own in placed]
        check_animated_pieces((owner for owner, _ in pieces), self._frame_count)
        shown = [shapes.setdefault(own[2:4], len(shapes)) for own in placed]
        self._frames.append((np.array(present, "i4"), np.array(shown, "i4"), checked_matrices(placed)))

    def finish(self, rigid: Sequence[tuple[Object, Shape, Array, Array | None]]) -> Tracks:
        """With some more pieces, each with its one shape, a Series of matrices and its hidden frames, if any.

        It empties the recorder.
        """
        keys = [*self._pieces, *((owner, ()) for owner, *_ in rigid)]
        indices = np.full((self._frame_count, len(keys)), ABSENT, "i4")
        matrices = np.zeros((*indices.shape, 4, 4), "f4")
        while self._frames:  # each frame is freed as it is copied, so that the shot is not held twice
            present, shown, placed = self._frames.pop()
            indices[len(self._frames), present], matrices[len(self._frames), present] = shown, placed
        shapes = [Shape(*shape) for shape in self._shapes]
        for index, (_, shape, series, is_hidden) in enumerate(rigid, len(self._pieces)):
            indices[:, index], matrices[:, index] = (
                np.where(False if is_hidden is None else is_hidden, ABSENT, len(shapes)),
                series,
            )
            shapes.append(shape)
        return Tracks(keys, shapes, indices, matrices)
