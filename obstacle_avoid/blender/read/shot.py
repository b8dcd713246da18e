"""From a scene to a Shot, and to the bindings that turn its Motion back into channels."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from bpy.types import Object, Scene

from ...animation.agents import AgentBindings
from ...animation.bindings import ShotBindings
from ...collision.meshes import Piece
from ...collision.moving_scenery import MovingScenery
from ...sim.shot import Shot
from .. import changes, snapshots
from ..evaluation import evaluate, fps_of, in_scene, metre_of, playhead_kept
from ..properties import settings_of
from ..roles import Hierarchy, actor_of, is_actor
from ..scenery_roles import SceneryRoles
from ..steps import Steps
from ..transforms import transform_paths
from ..write.install import unbaked, update_records
from ..write.records import is_baked
from ..write.starts import Placement, Start, starts_of
from ..write.user_edits import replaced_key_warnings
from . import cache
from .actors import ActorReader
from .agents import read_agents
from .cars import read_car
from .checks import check_actors, check_constraints, check_libraries, check_scene, check_transform
from .clips import WalkReader
from .geometry import GeometryCollector, MeshInstance, models_of
from .itineraries import StageReader, goal_objects
from .limits import check_actor_frames
from .obstacles import Obstacles
from .reach import Underway, reach_of
from .timeline import Timeline
from .warnings import delta_warnings, driver_warnings

GRAVITY = 9.81


@dataclass(frozen=True)
class Reading:
    shot: Shot
    bindings: ShotBindings
    baked_before: list[Object]  # the actors, and their armatures, that have a bake already
    starts: dict[Object, Start]
    warnings: list[str]


def read(scene: Scene, actors: list[Object], underway: Underway | None = None) -> Steps[Reading]:
    """Takes a step for each frame of animation that is recorded. However it ends, the scene is left as it was."""
    check_scene(scene, actors)
    check_actor_frames(len(actors), scene.frame_end - scene.frame_start + 1)
    chosen = set(actors)
    baked = [obj for obj in scene.objects if is_baked(obj) and actor_of(obj) in chosen]
    update_records(baked)
    baked_starts, warnings = starts_of(scene, baked)
    warnings += replaced_key_warnings(baked)
    with in_scene(scene):
        evaluate()
        roles, hierarchy = SceneryRoles(scene, actors), Hierarchy(scene)
        check_actors(actors, set(roles.objects))
        collector = GeometryCollector(roles, cache.mesh_reader())
        goal_set = {obj for actor in actors for obj in goal_objects(actor, hierarchy)}
        locked_actors = sorted(set(filter(is_actor, roles.objects)) - chosen, key=lambda obj: obj.name_full)

        # A hidden goal has a stale matrix until it is evaluated.
        with changes.ignored(), unbaked(baked, baked_starts), playhead_kept(scene), roles.revealed(also=goal_set):
            check_libraries(evaluate())
            channels = [snapshots.capture(actor, transform_paths(actor)) for actor in actors]
            timeline = Timeline(scene)
            if animated := set(timeline.animated_scenery(collector)):
                collector.check_animated_size(animated, len(timeline.frames))
            collector.check_size()
            for actor in actors:
                check_transform(actor)
                check_constraints(actor)
            starts = {obj: Start(own, Placement.of(obj, scene.frame_start)) for obj, own in zip(actors, channels)}
            warnings += driver_warnings(evaluate()) + delta_warnings(actors)
            parents = [actor.parent for actor in actors if actor.parent]
            yield from timeline.record(
                collector, {*goal_set, *locked_actors, *parents, *filter(needs_recording, actors)}, actors
            )

            items = collector.items()
            solids = models_of(items)
            kept = {obj: solids[obj] for obj in locked_actors if obj in solids}
            obstacles = Obstacles(items, timeline, kept, [*actors, *locked_actors])
            scenery = obstacles.scenery
            stages = StageReader(timeline, hierarchy, scenery.origin, pieces_of(items, goal_set) | solids, actors)
            reader = ActorReader(scene, obstacles, timeline, stages, solids)
            agents = read_agents([actor for actor in actors if settings_of(actor).role == "AGENT"], reader)
            walk_reader = WalkReader(hierarchy, fps_of(scene))
            walks = {
                i: walk
                for i, (spec, binding) in enumerate(agents)
                if (walk := walk_reader.read(binding.transform.owner, spec))
            }
            cars = [read_car(actor, reader) for actor in actors if settings_of(actor).role == "CAR"]

    specs, count, fps = ([spec for spec, _ in agents], [spec for spec, _ in cars]), len(timeline.frames), fps_of(scene)
    movers = MovingScenery([], fps)
    if obstacles.has_movers:
        movers = obstacles.movers_within(reach_of(*specs, scenery.origin, count, fps, underway))
    shot = Shot(scenery, movers, *specs, scene.frame_start, count, fps, GRAVITY * metre_of(scene))
    bindings = ShotBindings(
        scenery.origin, AgentBindings([binding for _, binding in agents]), [binding for _, binding in cars], walks
    )
    return Reading(shot, bindings, baked, starts, warnings)


def needs_recording(actor: Object) -> bool:
    return actor.parent is not None or settings_of(actor).goal == "ANIMATION"


def pieces_of(items: list[MeshInstance], owners: set[Object]) -> dict[Object, list[Piece]]:
    found = defaultdict(list)
    for item in items:
        if item.owner in owners:
            found[item.owner].append(item.piece)
    return found
