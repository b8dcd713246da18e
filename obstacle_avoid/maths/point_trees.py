"""Finding the points that are near a place."""

from __future__ import annotations

from typing import Any

from mathutils.kdtree import KDTree

from .arrays import Array


def tree_of(points: Array) -> Any:
    """A KDTree, in which each point has the index of its row."""
    tree = KDTree(len(points))
    for index, point in enumerate(points.tolist()):
        tree.insert(point, index)
    tree.balance()
    return tree
