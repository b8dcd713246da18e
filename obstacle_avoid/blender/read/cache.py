"""The last scenery that was read, with its trees. It is found again by content, so it can never be stale."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...collision.meshes import Mesh, Paving, Piece, origin_near
from ...collision.terrain import Scenery
from ...maths.transforms import transformed
from ..meshes import MeshReader

_last: list[Scenery] = []


def mesh_reader() -> MeshReader:
    known: dict[bytes, Mesh | None] = {piece.mesh.digest: piece.mesh for scenery in _last for piece in scenery.pieces}
    return MeshReader(known)


def scenery_of(pieces: list[Piece], actors: list[Object], metre: float) -> Scenery:
    """Its trees are built near the actors, or with none, near the scenery."""
    places = [obj.matrix_world.translation[:] for obj in actors] or [
        transformed(piece.matrix, piece.mesh.vertices[0]) for piece in pieces
    ]
    origin = origin_near(np.nan_to_num(places), metre)
    is_known = _last and np.array_equal(_last[0].origin, origin)
    if not is_known or list(map(content, _last[0].pieces)) != list(map(content, pieces)):
        _last[:] = [Scenery(pieces, origin)]
    return _last[0]


def content(piece: Piece) -> tuple[str, str, bytes, bytes, Paving]:
    return piece.name, piece.role, piece.mesh.digest, piece.matrix.tobytes(), piece.paving


@bpy.app.handlers.persistent
def drop(*_: Any) -> None:
    _last.clear()
