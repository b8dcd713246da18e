"""From a scene to a Shot, and to the bindings that turn its Motion back into channels."""

from __future__ import annotations

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object, Scene

from ...animation.agents import AgentBinding, AgentBindings
from ...animation.bindings import ShotBindings
from ...animation.cars import CarBinding
from ...animation.visibility import VisibilityBinding
from ...collision.meshes import Piece
from ...collision.moving_scenery import MovingScenery
from ...sim.retakes.retake import retaken
from ...sim.retakes.takes import Take
from ...sim.shot import AgentSpec, CarSpec, Shot
from ...sim.simulation import Simulation
from .. import changes, snapshots
from ..evaluation import evaluate, evaluate_with_matrices, fps_of, in_scene, metre_of, playhead_kept
from ..hiding import shown_throughout
from ..properties import ACTOR_ROLES, settings_of
from ..roles import Hierarchy, actor_of, is_actor, is_unhitched
from ..scenery_roles import SceneryRoles
from ..steps import Steps
from ..transforms import transform_paths
from ..write.install import unbaked, update_records
from ..write.records import is_baked, is_locked
from ..write.starts import Placement, Start, starts_of
from ..write.user_edits import replaced_key_warnings
from . import cache
from .actors import ActorReader
from .agents import read_agents
from .cars import read_car
from .characters import CharacterReader
from .checks import (
    check_actors,
    check_constraints,
    check_goals_off_walkways,
    check_libraries,
    check_scene,
    check_transform,
    check_unlocked,
)
from .geometry import GeometryCollector, MeshInstance, Models
from .goals import goal_objects
from .itineraries import StageReader
from .limits import check_actor_frames
from .obstacles import Obstacles
from .presence import Presence
from .reach import Underway, reach_of
from .replays import Replays, moves_by_its_bake
from .streets import street_objects, street_parts, streets_over
from .takes import check_retake, take_of, was_hidden_by_bake
from .timeline import Timeline
from .warnings import animated_car_parts, car_warnings, delta_warnings, driver_warnings, straying_part_warnings

GRAVITY = 9.81


@dataclass(frozen=True)
class Reading:
    shot: Shot
    bindings: ShotBindings
    baked_before: list[Object]  # the actors, their parts and unhitched trailers that have a bake already
    starts: dict[Object, Start]
    warnings: list[str]
    join: int | None = None  # of a retake, counted from the first frame
    takes: dict[str, Take] = field(default_factory=dict)

    def start(self) -> Simulation:
        return Simulation(self.shot) if self.join is None else retaken(self.shot, self.join, self.takes)


def read(
    scene: Scene, chosen: list[Object], underway: Underway | None = None, from_frame: int | None = None
) -> Steps[Reading]:
    """Takes a step for each frame of animation that is recorded. However it ends, the scene is left as it was."""
    check_scene(scene, chosen)
    actors = [obj for obj in chosen if not is_locked(obj)]
    check_unlocked(chosen, actors)
    check_actor_frames(len(actors), scene.frame_end - scene.frame_start + 1)
    simulated = set(actors)
    baked = [obj for obj in scene.objects if is_baked(obj) and (actor_of(obj) in simulated or is_unhitched(obj))]
    update_records(baked)
    if from_frame is not None:
        check_retake(scene, actors, from_frame)
    baked_starts, warnings = starts_of(scene, baked)
    warnings += replaced_key_warnings(baked, from_frame)
    with in_scene(scene), ExitStack() as stack:
        evaluate_with_matrices(scene)
        roles, hierarchy = SceneryRoles(scene, actors), Hierarchy(scene)
        check_actors(actors, set(roles.objects))
        goals = {
            obj for actor in actors for obj in (*goal_objects(actor, hierarchy), settings_of(actor).look_at) if obj
        }
        goals |= (of_streets := street_objects(on_streets := street_parts(roles))).intersection(roles.objects)
        others = sorted(set(filter(is_actor, roles.objects)) - simulated, key=lambda obj: obj.name_full)
        # A hidden goal has a stale matrix until it is evaluated.
        for context in (changes.ignored(), unbaked(baked, baked_starts), playhead_kept(scene), roles.revealed(goals)):
            stack.enter_context(context)
        check_libraries(evaluate())
        channels = [snapshots.capture(actor, transform_paths(actor)) for actor in actors]
        presence = Presence(scene, hierarchy, [*actors, *others])
        hidden = [obj for obj in actors if is_to_be_hidden(obj) or (from_frame is not None and was_hidden_by_bake(obj))]
        hiding = {obj: presence.bindings(obj) for obj in hidden}
        stack.enter_context(shown_throughout(presence.keyed))

        timeline, collector = Timeline(scene), GeometryCollector(roles, cache.mesh_reader())
        check_shot(timeline, collector, actors)
        starts = {obj: Start(pose, Placement.of(obj, scene.frame_start)) for obj, pose in zip(actors, channels)}
        warnings += driver_warnings(evaluate()) + delta_warnings(actors)
        played = {*filter(needs_recording, actors), *(obj for obj in others if not moves_by_its_bake(obj))}
        parts, parents = animated_car_parts(actors, hierarchy), (actor.parent for actor in actors if actor.parent)
        yield from timeline.record(collector, {*goals, *of_streets, *played, *parents, *parts, *parts.values()}, actors)

        items = collector.items()
        models = Models(items)
        replays = Replays(
            [obj for obj in others if roles.role_of(obj) != "IGNORE" or obj in models.pieces],
            played,
            models,
            timeline,
            presence,
        )
        obstacles = Obstacles(items, timeline, replays, [*actors, *others])
        origin = obstacles.scenery.origin
        streets = streets_over(timeline, on_streets, obstacles)
        stages = StageReader(timeline, hierarchy, origin, pieces_of(items, goals) | models.pieces, actors, replays)
        reader = ActorReader(scene, obstacles, timeline, stages, models, presence)
        characters = CharacterReader(hierarchy, timeline.frames, fps_of(scene))
        agents, cars, bindings = read_actors(actors, reader, characters, hiding)
        warnings += [*characters.warnings, *car_warnings(actors, hierarchy, models)]
        warnings += straying_part_warnings(parts, timeline, models)

    count, fps, takes, join = len(timeline.frames), fps_of(scene), {}, None
    if from_frame is not None:
        join = int(from_frame) - scene.frame_start
        frames = np.array(timeline.frames[: join + 2])
        each: list[AgentBinding | CarBinding] = [*bindings.agents.bindings, *bindings.cars]
        takes = {own.transform.owner.name_full: take_of(own, origin, frames) for own in each}
        underway = underway or Underway(np.array([take.position[join] for take in takes.values()]) + origin, 0.0)
        due = (own.name for own in (*agents, *cars) if own.cues.entrance is not None)
        for name in [own for own in due if takes[own].is_hidden[: join + 1].all()]:
            del takes[name]  # nobody has seen it yet, so it may start anew
    movers = MovingScenery([], fps)
    if obstacles.has_movers:
        movers = obstacles.movers_within(reach_of(agents, cars, origin, count, fps, underway))
    shot = Shot(
        obstacles.scenery, movers, agents, cars, scene.frame_start, count, fps, GRAVITY * metre_of(scene), streets
    )
    check_goals_off_walkways(shot)
    return Reading(shot, bindings, baked, starts, warnings + obstacles.warnings, join, takes)


def check_shot(timeline: Timeline, collector: GeometryCollector, actors: list[Object]) -> None:
    """What can be told on the first frame."""
    if animated := set(timeline.animated_scenery(collector)):
        collector.check_animated_size(animated, len(timeline.frames))
    collector.check_size()
    for actor in actors:
        check_transform(actor)
        check_constraints(actor)


def read_actors(
    actors: list[Object],
    reader: ActorReader,
    characters: CharacterReader,
    hiding: dict[Object, list[VisibilityBinding]],
) -> tuple[list[AgentSpec], list[CarSpec], ShotBindings]:
    walkers, vehicles = ([obj for obj in actors if settings_of(obj).role == role] for role in ACTOR_ROLES)
    agents, cars = read_agents(walkers, reader), [read_car(obj, reader) for obj in vehicles]
    bindings = ShotBindings(
        reader.origin,
        AgentBindings([binding for _, binding in agents]),
        [binding for _, binding in cars],
        {index: own for index, agent in enumerate(agents) if (own := characters.read(*agent))},
        {index: hiding[obj] for index, obj in enumerate([*walkers, *vehicles]) if obj in hiding},
    )
    return [spec for spec, _ in agents], [spec for spec, _ in cars], bindings


def is_to_be_hidden(actor: Object) -> bool:
    return settings_of(actor).hide_before_start or settings_of(actor).hide_after_arrival


def needs_recording(actor: Object) -> bool:
    return actor.parent is not None or settings_of(actor).goal == "ANIMATION"


def pieces_of(items: list[MeshInstance], owners: set[Object]) -> dict[Object, list[Piece]]:
    found = defaultdict(list)
    for item in items:
        if item.owner in owners:
            found[item.owner].append(item.piece)
    return found
