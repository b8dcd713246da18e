"""From a scene to a Shot, and from a Motion back to the scene's channels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from ..collision.meshes import Piece
from ..maths.arrays import Array
from ..sim.motion import Motion
from ..sim.shot import Shot
from . import cache, changes, snapshots
from .actors import ActorReader
from .advice import delta_warnings, driver_warnings
from .agents import read_agents
from .cars import CarPuppet, read_car
from .channels import Mount, Performance, Value, rotation_path
from .checks import check_actors, check_constraints, check_libraries, check_scene, check_transform
from .evaluation import evaluate, fps_of, in_scene, metre_of, playhead_kept
from .goals import GoalReader, objects_aimed_at
from .limits import check_actor_frames
from .obstacles import read_obstacles
from .puppets import Company
from .records import is_baked
from .roles import Family, actor_of, is_actor
from .scenery_roles import SceneryRoles
from .settings import settings_of
from .starts import Placement, Start, starts_of
from .stash import unbaked, update_records
from .steps import Steps
from .survey import Item, Survey, models_of
from .timeline import Timeline
from .walk_cycles import Walk, WalkReader

GRAVITY = 9.81


@dataclass(frozen=True)
class Reading:
    shot: Shot
    agents: Company
    cars: list[CarPuppet]
    walks: dict[int, Walk]  # by agent
    baked_before: list[Object]  # the actors, and their armatures, that have a bake already
    starts: dict[Object, Start]
    warnings: list[str]

    def poses(self, motion: Motion, frames: Array) -> Iterator[tuple[Mount, Array, Array, float]]:
        """For each actor: its origins and its turns in world space, and what thinning may be off by."""
        origin = self.shot.scenery.origin
        for index, agent in enumerate(self.agents.puppets):
            yield agent.mount, *agent.pose(motion.agents, index, origin, frames), agent.tolerance
        for car, driven in zip(self.cars, motion.cars):
            yield car.mount, *car.pose(driven, origin, frames), car.tolerance

    def performances(self, motion: Motion) -> Iterator[Performance]:
        """One for each object, over the whole shot."""
        origin, frames = self.shot.scenery.origin, slice(None)
        for index, own in self.agents.performances(motion.agents, origin):
            legs = self.walks[index].performance(motion.agents, index, frames) if index in self.walks else None
            if legs and legs.obj == own.obj:
                own.channels.extend(legs.channels)
            elif legs:
                yield legs
            yield own
        for puppet, driven in zip(self.cars, motion.cars):
            yield puppet.performance(driven, origin, frames)

    def values_on(self, motion: Motion, frame: int) -> Iterator[Value]:
        """What the performances hold on one frame."""
        origin, frames = self.shot.scenery.origin, slice(frame, frame + 1)
        yield from self.agents.values_on(motion.agents, origin, frame)
        for index, walk in self.walks.items():
            yield from walk.performance(motion.agents, index, frames).first_values()
        for performance in [puppet.performance(car, origin, frames) for puppet, car in zip(self.cars, motion.cars)]:
            yield from performance.first_values()


def read(scene: Scene, actors: list[Object]) -> Steps[Reading]:
    """Takes a step for each frame of animation that is recorded. However it ends, the scene is left as it was."""
    check_scene(scene, actors)
    check_actor_frames(len(actors), scene.frame_end - scene.frame_start + 1)
    chosen = set(actors)
    baked = [obj for obj in scene.objects if is_baked(obj) and actor_of(obj) in chosen]
    update_records(baked)
    baked_starts, warnings = starts_of(scene, baked)
    with in_scene(scene):
        evaluate()
        roles, family = SceneryRoles(scene, actors), Family(scene)
        check_actors(actors, set(roles.objects))
        survey = Survey(roles, cache.mesh_reader())
        aims = {obj for actor in actors for obj in objects_aimed_at(actor, family)}
        bystanders = sorted(set(filter(is_actor, roles.objects)) - chosen, key=lambda obj: obj.name_full)

        # A hidden goal has a stale matrix until it is evaluated.
        with changes.ignored(), unbaked(baked, baked_starts), playhead_kept(scene), roles.revealed(also=aims):
            check_libraries(evaluate())
            channels = [snapshots.take(actor, ("location", rotation_path(actor))) for actor in actors]
            survey.check_size()
            timeline = Timeline(scene)
            for actor in actors:
                check_transform(actor)
                check_constraints(actor)
            starts = {obj: Start(own, Placement.of(obj, scene.frame_start)) for obj, own in zip(actors, channels)}
            warnings += driver_warnings(evaluate()) + delta_warnings(actors)
            parents = [actor.parent for actor in actors if actor.parent]
            yield from timeline.record(survey, {*aims, *bystanders, *parents, *filter(needs_recording, actors)}, actors)

            items = list(survey.items())
            solids = models_of(items)
            kept = {obj: solids[obj] for obj in bystanders if obj in solids}
            scenery, movers = read_obstacles(items, timeline, kept, np.array(actors[0].matrix_world.translation))
            goals = GoalReader(timeline, family, scenery.origin, pieces_of(items, aims) | solids, actors)
            reader = ActorReader(scene, scenery, timeline, goals, solids)
            agents = read_agents([actor for actor in actors if settings_of(actor).role == "AGENT"], reader)
            walker = WalkReader(family, fps_of(scene))
            walks = {
                i: walk for i, (spec, puppet) in enumerate(agents) if (walk := walker.read(puppet.mount.obj, spec))
            }
            cars = [read_car(actor, reader) for actor in actors if settings_of(actor).role == "CAR"]

    shot = Shot(
        scenery,
        movers,
        [spec for spec, _ in agents],
        [spec for spec, _ in cars],
        scene.frame_start,
        len(timeline.frames),
        fps_of(scene),
        GRAVITY * metre_of(scene),
    )
    return Reading(
        shot, Company([puppet for _, puppet in agents]), [puppet for _, puppet in cars], walks, baked, starts, warnings
    )


def needs_recording(actor: Object) -> bool:
    return actor.parent is not None or settings_of(actor).goal == "ANIMATION"


def pieces_of(items: list[Item], owners: set[Object]) -> dict[Object, list[Piece]]:
    found = defaultdict(list)
    for item in items:
        if item.owner in owners:
            found[item.owner].append(item.piece)
    return found
