"""From each actor's goal to the stage of its itinerary that stands for it."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...collision.meshes import Piece
from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.vectors import lengths
from ...sim.itinerary import FollowPath, GoTo, GoToNearest, Roam, Stage, Visit, Wander
from ..properties import settings_of
from ..roles import Hierarchy, actor_of
from .fitting import level_forward
from .geometry import points_of
from .limits import require_finite
from .paths import curve_points, waypoints_of
from .timeline import Timeline


def goal_objects(actor: Object, hierarchy: Hierarchy) -> list[Object]:
    settings = settings_of(actor)
    if settings.goal == "TARGET" and settings.target:
        return [settings.target]
    if settings.goal == "COLLECTION" and settings.targets:
        return sorted(settings.targets.all_objects, key=lambda obj: obj.name_full)
    if settings.goal == "PATH" and settings.path:
        return [settings.path] + ([] if settings.path.type == "CURVE" else hierarchy.children[settings.path])
    return []


class StageReader:
    def __init__(
        self,
        timeline: Timeline,
        hierarchy: Hierarchy,
        origin: Array,
        solids: dict[Object, list[Piece]],
        actors: list[Object],
    ) -> None:
        """`solids` holds the pieces of every object and of every actor."""
        self.timeline, self.hierarchy, self.origin = timeline, hierarchy, origin
        self._solids, self._actors = solids, set(actors)
        self._targets: dict[Object, GoTo] = {}
        self._paths: dict[Object, FollowPath | Visit] = {}

    def read(self, actor: Object, start: Array, wander_radius: float, chance: float) -> Stage:
        """For any goal but Animation. `chance` is the actor's own random number, from 0 to 1."""
        settings = settings_of(actor)
        if settings.goal == "WANDER":
            return Wander(start, wander_radius)
        if settings.goal in {"TARGET", "COLLECTION"}:
            targets = goal_objects(actor, self.hierarchy)
            faces = settings.role == "CAR" and settings.use_target_facing
            if len(targets) > 1 and settings.targets and settings.target_choice == "NEAREST":
                return GoToNearest(tuple(self._go_to(own, faces) for own in targets), str(settings.targets.session_uid))
            return self._go_to(targets[int(chance * len(targets))], faces)
        if settings.goal == "PATH" and settings.path:
            if settings.path not in self._paths:
                self._paths[settings.path] = self._read_path(settings.path, actor)
            return self._paths[settings.path]
        return Roam()

    def _go_to(self, target: Object, faces: bool) -> GoTo:
        if target not in self._targets:
            self._targets[target] = self._read_target(target)
        if faces:
            return replace(self._targets[target], facing=level_forward(self.timeline.matrices(target)[-1], "AUTO"))
        return self._targets[target]

    def _read_target(self, target: Object) -> GoTo:
        points = self.timeline.matrices(target)[:, :3, 3]
        leader = actor_of(target)
        shape = points_of(self._solids.get(leader or target, [])) - points[0]
        size = float(lengths(shape[:, :2]).max(initial=0))
        is_flat = not len(shape) or np.ptp(shape[:, 2]) < 0.05 * size  # a mark on the floor is stood on
        name = leader.name_full if leader and leader in self._actors else None
        return GoTo(points - self.origin, size=0.0 if is_flat else size, actor=name, name=str(target.session_uid))

    def _read_path(self, path: Object, actor: Object) -> FollowPath | Visit:
        is_curve = path.type == "CURVE"
        nodes = [] if is_curve else waypoints_of(path, self.hierarchy)
        places = np.array([node.matrix_world.translation for node in nodes], float).reshape(-1, 3)
        points, closed = curve_points(path) if is_curve else (places, False)
        require_finite(path, points, "point")
        extent = float(np.ptp(points, axis=0).max()) if len(points) else math.nan
        if not (0 < extent < math.inf or (extent == 0 and not is_curve)):
            raise SetupError(
                f'"{actor.name}" follows "{path.name}", which has no points to follow. '
                "Choose a curve with some length, or an object whose children are waypoints"
            )
        if is_curve:
            return FollowPath(
                points - self.origin, closed, str(path.session_uid), len(self.timeline.matrices(path)) > 1
            )
        targets = (
            GoTo(self.timeline.matrices(own)[:, :3, 3] - self.origin, name=str(own.session_uid)) for own in nodes
        )
        return Visit(tuple(targets), str(path.session_uid))


def lowered(stage: Stage, drop: float) -> Stage:
    def lowered_target(target: GoTo) -> GoTo:
        return replace(target, places=target.places - (0, 0, drop))

    if isinstance(stage, GoTo):
        return lowered_target(stage)
    if isinstance(stage, GoToNearest | Visit):
        return replace(stage, targets=tuple(map(lowered_target, stage.targets)))
    return replace(stage, points=stage.points - (0, 0, drop)) if isinstance(stage, FollowPath) else stage
