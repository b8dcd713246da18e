"""From each actor's goal to the stage of its itinerary that stands for it."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...collision.meshes import Piece
from ...errors import SetupError
from ...garbage import cached_method
from ...maths.arrays import Array
from ...maths.vectors import lengths
from ...sim.itinerary import Beside, FollowPath, GoTo, GoToNearest, Roam, Stage, Stop, Tour, Visit, Wander
from ..properties import ObjectSettings, StopSettings, settings_of
from ..roles import Hierarchy, actor_of
from .fitting import level_forward
from .geometry import points_of
from .goals import goal_objects, marks_of, places_of
from .limits import require_finite
from .paths import curve_points, waypoints_of
from .replays import Replays
from .timeline import Timeline


class StageReader:
    def __init__(
        self,
        timeline: Timeline,
        hierarchy: Hierarchy,
        origin: Array,
        solids: dict[Object, list[Piece]],
        actors: list[Object],
        replays: Replays,
    ) -> None:
        """`solids` holds the pieces of every object and of every actor."""
        self.timeline, self.hierarchy, self.origin = timeline, hierarchy, origin
        self._solids, self._actors, self._replays = solids, set(actors), replays
        self._go_to, self._place = cached_method(self._go_to_uncached), cached_method(self._place_uncached)
        self._paths: dict[Object, FollowPath | Visit] = {}

    def read(self, actor: Object, start: Array, wander_radius: float, chance: float) -> Stage | Tour:
        """For any goal but Animation. `chance` is the actor's own random number, from 0 to 1."""
        settings = settings_of(actor)
        facing = facing_for(settings, settings.use_target_facing)
        if settings.goal == "WANDER":
            return Wander(start, wander_radius)
        if settings.goal == "BESIDE":
            return Beside(**vars(self._go_to(goal_objects(actor, self.hierarchy)[0], None)))
        if settings.goal == "STOPS":
            stops = (self._read_stop(settings, stop, mark) for stop, mark in zip(settings.stops, marks_of(settings)))
            return Tour(tuple(stops), settings.use_loop)
        if settings.goal in {"TARGET", "COLLECTION"}:
            targets = goal_objects(actor, self.hierarchy)
            if settings.goal == "COLLECTION" and settings.targets:
                name = str(settings.targets.session_uid)
                if settings.target_choice == "FREE":
                    places = tuple(self._place(target, facing) for target in targets)
                    return Tour((Stop(places, name, mark=self.frame_of(settings.arrive_frame), is_choice=True),))
                if len(targets) > 1 and settings.target_choice == "NEAREST":
                    return GoToNearest(tuple(self._go_to(target, facing) for target in targets), name)
            return self._go_to(targets[int(chance * len(targets))], facing)
        if settings.goal == "PATH" and settings.path:
            if settings.path not in self._paths:
                self._paths[settings.path] = self._read_path(settings.path, actor)
            path = self._paths[settings.path]
            return self._as_stops(settings, path) if isinstance(path, Visit) else path
        return Roam()

    def frame_of(self, arrive_frame: int) -> int | None:
        return arrive_frame - self.timeline.frames[0] if arrive_frame else None

    def subject(self, obj: Object) -> GoTo:
        """For a camera to look at: the middle of a model. That of an actor is given from the actor's own place."""
        target = self._go_to(obj, None)
        shape = points_of(self._solids.get(obj, []))
        middle = (shape.min(axis=0) + shape.max(axis=0)) / 2 - self.origin if len(shape) else target.places[0]
        if target.actor and (body := points_of(self._solids.get(actor_of(obj) or obj, []))).size:
            return replace(target, places=np.array([[0, 0, middle[2] + self.origin[2] - body[:, 2].min()]]))
        return replace(target, places=np.zeros((1, 3)) if target.actor else target.places + middle - target.places[0])

    def _read_stop(self, settings: ObjectSettings, stop: StopSettings, mark: int) -> Stop:
        is_goal = stop == settings.stops[-1] and not settings.use_loop
        facing = facing_for(settings, stop.use_target_facing or (is_goal and settings.use_target_facing))
        places, source = tuple(self._place(place, facing) for place in places_of(stop)), stop.target or stop.targets
        assert source
        name, is_choice = str(source.session_uid), stop.target is None
        return Stop(places, name, stop.wait, stop.wait_variation, self.frame_of(mark), is_choice)

    def _as_stops(self, settings: ObjectSettings, path: Visit) -> Visit | Tour:
        """Waypoints, if they need what only stops can do."""
        if not (settings.use_loop or settings.arrive_frame):
            return path
        *passed, last = (Stop((target,), target.name) for target in path.targets)
        is_loop = settings.use_loop and bool(passed)
        return Tour((*passed, last if is_loop else replace(last, mark=self.frame_of(settings.arrive_frame))), is_loop)

    def _place_uncached(self, target: Object, facing: int | None) -> GoTo:
        own = self._go_to(target, facing)
        return replace(own, is_taken=self._replays.stand_at(own.places + self.origin))

    def _go_to_uncached(self, target: Object, facing: int | None) -> GoTo:
        if facing is None:
            return self._read_target(target)
        axis = settings_of(target).forward_axis
        yaws = np.array([level_forward(matrix, axis) for matrix in self.timeline.matrices(target)[facing:]])
        return replace(self._go_to(target, None), facing=yaws)

    def _read_target(self, target: Object) -> GoTo:
        points = self.timeline.matrices(target)[:, :3, 3]
        leader = actor_of(target)
        shape = points_of(self._solids.get(leader or target, [])) - points[0]
        size = float(lengths(shape[:, :2]).max(initial=0))
        is_flat = not len(shape) or np.ptp(shape[:, 2]) < 0.05 * size  # a mark on the floor is stood on
        name = leader.name_full if leader and leader in self._actors else None
        return GoTo(
            points - self.origin,
            size=0.0 if is_flat else size,
            actor=name,
            name=str(target.session_uid),
            label=target.name_full,
        )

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
            GoTo(self.timeline.matrices(node)[:, :3, 3] - self.origin, name=str(node.session_uid), label=node.name_full)
            for node in nodes
        )
        return Visit(tuple(targets), str(path.session_uid))


def facing_for(settings: ObjectSettings, is_on: bool) -> int | None:
    """The first of the frames on which a target's facing counts. A car cannot turn with it, so it takes the last."""
    return None if not is_on else -1 if settings.role == "CAR" else 0


def lowered(stage: Stage | Tour, drop: float) -> Stage | Tour:
    def lowered_target(target: GoTo) -> GoTo:
        return replace(target, places=target.places - (0, 0, drop))

    if isinstance(stage, GoTo):
        return lowered_target(stage)
    if isinstance(stage, Tour):
        stops = (replace(stop, places=tuple(map(lowered_target, stop.places))) for stop in stage.stops)
        return replace(stage, stops=tuple(stops))
    if isinstance(stage, GoToNearest | Visit):
        return replace(stage, targets=tuple(map(lowered_target, stage.targets)))
    return replace(stage, points=stage.points - (0, 0, drop)) if isinstance(stage, FollowPath) else stage
