"""What reading an agent and reading a car have in common."""

from __future__ import annotations

import hashlib
import math
import struct
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...animation.transforms import TransformBinding
from ...maths.arrays import Array
from ...maths.vectors import yaws_of
from ...sim.itinerary import FollowKeys, Wait
from ...sim.shot import NO_CUES, Cues
from .. import snapshots
from ..conflicts import keyed_deltas, moving_constraints
from ..evaluation import metre_of
from ..meshes import IDENTITY, array_of
from ..properties import settings_of
from ..transforms import local_transform
from ..write.records import is_locked
from .geometry import Models
from .goals import UNTIMED_GOALS, has_end
from .itineraries import StageReader
from .obstacles import Obstacles
from .presence import Presence
from .timeline import Timeline


def draws_from_seed(actor: Object) -> bool:
    """Whether the seed affects where it goes. A character's clips start at random too, which moves nobody."""
    own = settings_of(actor)
    by_goal = {
        "WANDER": True,
        "COLLECTION": own.target_choice == "RANDOM",
        "STOPS": any(stop.wait_variation for stop in own.stops),
    }
    as_agent = own.role == "AGENT" and (own.keep_side == "EITHER" or own.flocking)
    return not is_locked(actor) and bool(
        own.speed_variation or own.start_variation or by_goal.get(own.goal) or as_agent
    )


class ActorReader:
    def __init__(
        self,
        scene: Scene,
        obstacles: Obstacles,
        timeline: Timeline,
        stages: StageReader,
        models: Models,
        presence: Presence,
    ) -> None:
        self.scene, self.obstacles, self.timeline, self.stages = scene, obstacles, timeline, stages
        self.models, self._presence = models, presence
        self.origin, self.metre = obstacles.scenery.origin, metre_of(scene)
        self._seed, self._first_frame = settings_of(scene).seed, scene.frame_start

    def placement(self, obj: Object) -> tuple[TransformBinding, Array]:
        """How the object's channels place it, and its world matrix at the start, before any constraint aims it."""
        timeline = self.timeline
        bases = timeline.bases(obj)
        if obj.parent is None:
            space = IDENTITY[None]
        elif obj.constraints:
            space = timeline.matrices(obj.parent) @ array_of(obj.matrix_parent_inverse)
        else:  # this also holds under a bone, a vertex or a curve
            space = timeline.matrices(obj) @ np.linalg.pinv(bases)
        held = snapshots.capture(obj, keyed_deltas(obj))
        if settings_of(obj).goal != "ANIMATION":
            return TransformBinding(obj, local_transform(obj), space, bases[:1], held=held), space[0] @ bases[0]
        # Whatever constraints do is baked into the channels, and the bake then holds them at no influence.
        if constraints := moving_constraints(obj):
            bases = np.linalg.pinv(space) @ timeline.matrices(obj)
            held |= {constraint.path_from_id("influence"): 0.0 for constraint in constraints}
        binding = TransformBinding(obj, local_transform(obj), space, bases, is_animated=True, held=held)
        return binding, space[0] @ bases[0]

    def animation(self, transform: TransformBinding, point: Array, yaw: float) -> FollowKeys:
        """Where an object's own animation takes a point that it carries, and how it turns."""
        matrices = transform.space @ transform.basis
        moves = matrices @ np.linalg.inv(matrices[0])
        ahead = moves[:, :3, :3] @ (math.cos(yaw), math.sin(yaw), 0)
        yaws = np.unwrap(yaws_of(ahead))
        return FollowKeys(moves[:, :3, :3] @ point + moves[:, :3, 3] - self.origin, yaws - yaws[0] + yaw)

    def common(
        self, obj: Object, values: dict[str, float], position: Array, yaw: float, keys: FollowKeys | None
    ) -> dict[str, Any]:
        """The fields of an ActorSpec. `keys` is its animation, if that is its goal."""
        settings, keyed = settings_of(obj), self.timeline.speeds(obj)
        # Each actor is seeded from its own name, so adding an actor changes no other's random values.
        digest = hashlib.sha256(f"{self._seed} {obj.name_full}".encode()).digest()
        seed, *draws = struct.unpack("8I", digest)
        for_speed, for_start, for_target = (draw / 2**32 for draw in draws[:3])
        start = (settings.start_frame or self._first_frame) - self._first_frame
        start = max(start, 0) + int(for_start * (settings.start_variation + 1))
        stage = keys or self.stages.read(obj, position, values["wander_radius"], for_target)
        # An agent's keys say when it sets off, and one that is hidden waits for its entrance instead.
        waits = start > 0 and not (keys and settings.role == "AGENT") and not settings.hide_before_start
        return {
            "name": obj.name_full,
            "position": position,
            "yaw": yaw,
            "itinerary": (Wait(start), stage) if waits else (stage,),
            "speed": (np.array([values["speed"]]) if keyed is None else keyed)
            * (1 + settings.speed_variation * (2 * for_speed - 1)),
            "start_speed": settings.start_speed,
            "acceleration": values["acceleration"],
            "planning": settings.use_planning,
            "max_slope": settings.max_slope,
            "wall_distance": values["wall_distance"],
            "priority": settings.priority,
            "seed": seed,
            "cues": self._cues(obj, start),
        }

    def _cues(self, obj: Object, start: int) -> Cues:
        settings, is_hidden = settings_of(obj), self._presence.hidden_frames(obj)
        mark = (
            self.stages.frame_of(settings.arrive_frame)
            if has_end(settings) and settings.goal not in UNTIMED_GOALS
            else None
        )
        entrance, exits = (
            start if settings.hide_before_start else None,
            settings.hide_after_arrival and has_end(settings),
        )
        has_any = exits or any(own is not None for own in (entrance, mark, is_hidden))
        return Cues(entrance, exits, mark, is_hidden) if has_any else NO_CUES
