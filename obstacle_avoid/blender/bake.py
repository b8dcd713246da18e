"""Bake and Clear."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass

from bpy.types import Object, Scene

from ..animation.trailers import LOCATION, ROTATION
from ..errors import SetupError
from ..sim.motion import Motion
from ..sim.outcomes import outcomes_of
from ..sim.report import Outcome, Report
from ..sim.warnings import driving_warnings, late_warnings
from . import changes, snapshots
from .evaluation import in_scene, metre_of, playhead_kept
from .properties import FORMAT_VERSION, settings_of
from .read.shot import Reading, read
from .roles import actor_of, actors_in, actors_of, is_trailer
from .snapshots import Snapshot
from .steps import Step, Steps, in_slices, run_steps
from .write import records
from .write.actions import ActionWriter
from .write.debug_views import packed_debug_views
from .write.install import ActorResult, install_bakes, uninstall_bakes, update_records
from .write.outcomes import outcome_of, packed_outcome
from .write.starts import has_own_transform_keys, shown_as_start, starts_of
from .write.verification import key_count_warnings, playback_faults, wheel_aliasing_warnings


@dataclass(frozen=True)
class Bake:
    report: Report
    reading: Reading
    motion: Motion
    playback_faults: list[str]  # these are among the report's warnings


def bake(scene: Scene, objects: Iterable[Object] | None = None, from_frame: int | None = None) -> Report:
    """Key every actor over the scene's frame range, or only those that `objects` are or belong to.

    With `from_frame`, the keys up to and including that frame stay. Raises SetupError before anything is changed.
    """
    return run_steps(bake_in_steps(scene, objects, from_frame)).report


def clear(scene: Scene, objects: Iterable[Object] | None = None) -> None:
    """Remove the bake of every actor, or only of those that `objects` are or belong to. Locked bakes stay."""
    baked = refresh_bakes(scene, objects)
    remove_bakes(scene, baked, starts_of(scene, baked).channels)


def start_here(scene: Scene, actors: list[Object]) -> None:
    """Remove the actors' bakes, and leave each where it is shown."""
    for actor in filter(records.is_locked, actors):
        raise SetupError(f'"{actor.name}" has a locked bake. Open its padlock first')
    baked = refresh_bakes(scene, actors)
    for actor in filter(has_own_transform_keys, actors):
        raise SetupError(
            f'"{actor.name}" starts where its own location and rotation keys do. Press Clear, and move those'
        )
    swings = {obj: snapshots.capture(obj, (LOCATION, ROTATION)) for obj in filter(is_trailer, baked)}
    remove_bakes(scene, baked, swings | {actor: shown_as_start(actor) for actor in filter(records.is_baked, actors)})


def refresh_bakes(scene: Scene, objects: Iterable[Object] | None) -> list[Object]:
    baked = [obj for obj in filter(records.is_baked, scene.objects) if not records.is_locked(actor_of(obj))]
    if objects is not None:
        chosen = {actor_of(obj) or obj for obj in objects}
        baked = [obj for obj in baked if (actor_of(obj) or obj) in chosen]
    update_records(baked)
    return baked


def remove_bakes(scene: Scene, baked: list[Object], starts: dict[Object, Snapshot]) -> None:
    with in_scene(scene), playhead_kept(scene):
        uninstall_bakes(baked, starts)
    settings_of(scene).warnings = ""


def bake_in_steps(
    scene: Scene,
    objects: Iterable[Object] | None = None,
    from_frame: int | None = None,
    pause_after: float | None = None,
) -> Steps[Bake]:
    """Closing the generator at any step cancels, and changes nothing. Planning takes steps of `pause_after` seconds."""
    actors = actors_in(scene) if objects is None else actors_of(objects)
    reading = yield from read(scene, actors, from_frame=from_frame)
    heavy = key_count_warnings(reading.bindings, reading.shot)
    yield Step("read", warnings=heavy)
    simulation = yield from in_slices(reading.start, Step("plan", 0.0), pause_after)
    yield (step := Step("plan"))
    while not simulation.is_finished:
        yield from in_slices(simulation.step, step, pause_after)
        yield (step := Step("simulate", simulation.frame / reading.shot.frame_count))
    motion, outcomes = simulation.motion, outcomes_of(simulation, reading.bindings.boxes(reading.shot))
    faults = yield from write_keys(scene, reading, motion, outcomes)
    warnings = [*faults, *heavy, *reading.warnings, *late_warnings(reading.shot, outcomes)]
    warnings += [*driving_warnings(simulation, outcomes), *wheel_aliasing_warnings(reading.shot, motion)]
    locked = {obj.name_full: own for obj in filter(records.is_locked, actors) if (own := outcome_of(obj))}

    settings = settings_of(scene)
    settings.format_version, settings.warnings = FORMAT_VERSION, "\n".join(warnings)
    changes.note_baked(scene, is_whole=objects is None)
    report = Report(
        scene.frame_start,
        scene.frame_end,
        outcomes | locked,
        warnings,
        settings.seed,
        reading.shot.fps,
        metre_of(scene),
    )
    return Bake(report, reading, motion, faults)


def write_keys(scene: Scene, reading: Reading, motion: Motion, outcomes: dict[str, Outcome]) -> Steps[list[str]]:
    """Write every action before installing any. Returns a warning for each that plays back wrongly."""
    baked_actions, views = [], packed_debug_views(reading.shot, motion)
    results = {
        obj: ActorResult(packed_outcome(outcomes[obj.name_full]), views[obj.name_full]) for obj in reading.starts
    }
    anew = {obj for obj in reading.starts if obj.name_full not in reading.takes}
    reduce_keys = not settings_of(scene).use_all_frames
    with ExitStack() as stack:
        with ActionWriter(
            range(scene.frame_start, scene.frame_end + 1), reading.shot.fps, reduce_keys, reading.join, anew
        ) as writer:
            for action in writer.write(reading.bindings.all_channels(reading.shot, motion)):
                baked_actions.append(action)
                yield Step("keys", min(len(baked_actions) / len(results), 1))
            for context in (in_scene(scene), changes.ignored(), playhead_kept(scene, refresh=False)):
                stack.enter_context(context)
            no_longer_keyed = set(reading.baked_before) - {action.obj for action in baked_actions}
            install_bakes(baked_actions, reading.starts, results, list(no_longer_keyed))
        return playback_faults(scene, reading.shot, reading.bindings, motion)
