"""The last scenery that was read, with its trees. It is found again by content, so it can never be stale."""

from __future__ import annotations

from typing import Any

import bpy

from ...collision.meshes import Mesh, Piece
from ...collision.terrain import Scenery
from ..meshes import MeshReader

_last: list[Scenery] = []


def mesh_reader() -> MeshReader:
    known: dict[bytes, Mesh | None] = {piece.mesh.digest: piece.mesh for scenery in _last for piece in scenery.pieces}
    return MeshReader(known)


def scenery_of(pieces: list[Piece]) -> Scenery:
    if not _last or list(map(content, _last[0].pieces)) != list(map(content, pieces)):
        _last[:] = [Scenery(pieces)]
    return _last[0]


def content(piece: Piece) -> tuple[str, str, bytes, bytes]:
    return piece.name, piece.role, piece.mesh.digest, piece.matrix.tobytes()


@bpy.app.handlers.persistent
def drop(*_: Any) -> None:
    _last.clear()
