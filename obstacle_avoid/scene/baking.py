"""Bake and Clear."""

from __future__ import annotations

import json
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import TypeVar

import bpy
from bpy.types import Action, Object, Scene

from ..sim.motion import Motion, Outcome, Report
from ..sim.simulation import Simulation
from . import changes, snapshots, stash
from .advice import warnings_about
from .checks import check_editable
from .evaluation import in_scene, playhead_kept
from .keys import Performance, write_takes
from .reading import Reading, read
from .roles import actor_of, actors_in, actors_of
from .settings import FORMAT_VERSION, settings_of

Result = TypeVar("Result")
READ_SHARE, SIMULATE_SHARE = 0.15, 0.7  # of the progress bar


@dataclass(frozen=True)
class Bake:
    report: Report
    reading: Reading
    motion: Motion


def bake(scene: Scene, objects: Iterable[Object] | None = None) -> Report:
    """Key every actor over the scene's frame range, or only those that `objects` are or belong to.

    Raises SetupError before anything is changed.
    """
    return finished(bake_in_steps(scene, objects)).report


def clear(scene: Scene, objects: Iterable[Object] | None = None) -> None:
    """Remove the bake of every actor, or only of those that `objects` are or belong to."""
    baked = list(filter(stash.is_baked, scene.objects))
    if objects is not None:
        chosen = {actor_of(obj) or obj for obj in objects}
        baked = [obj for obj in baked if (actor_of(obj) or obj) in chosen]
    for obj in baked:
        check_editable(obj)
    with in_scene(scene), playhead_kept(scene):
        stash.remove(baked)
    settings_of(scene).warnings = ""


def bake_in_steps(scene: Scene, objects: Iterable[Object] | None = None) -> Generator[float, None, Bake]:
    """Yields the share that is done. Closing the generator at any yield cancels, and changes nothing."""
    actors = actors_in(scene) if objects is None else actors_of(objects)
    reading = yield from scaled(read(scene, actors), READ_SHARE)
    yield READ_SHARE
    simulation = Simulation(reading.shot)
    yield READ_SHARE
    while not simulation.is_finished:
        simulation.step()
        yield READ_SHARE + SIMULATE_SHARE * simulation.frame / reading.shot.frame_count
    report = Report(
        scene.frame_start, scene.frame_end, simulation.outcomes(), warnings_about(reading.shot, simulation.motion)
    )

    made: list[Action] = []
    rests: dict[Object, snapshots.Snapshot] = {}

    def noted(performance: Performance) -> Performance:
        rests[performance.obj] = rest_of(performance, reading)
        return performance

    try:
        takes, thin = [], not settings_of(scene).use_all_frames
        for take in write_takes(map(noted, reading.performances(simulation.motion)), scene.frame_start, thin, made):
            takes.append(take)
            yield 1 - (1 - READ_SHARE - SIMULATE_SHARE) * max(1 - len(takes) / len(actors), 0)
        with in_scene(scene), changes.ignored(), playhead_kept(scene):
            stash.install(takes, rests, {actor: json.dumps(vars(report.agents[actor.name_full])) for actor in actors})
            stash.remove(obj for obj in reading.baked_before if obj not in rests)  # a walk that has been unset
    except BaseException:
        bpy.data.batch_remove(made)
        raise
    settings = settings_of(scene)
    settings.format_version, settings.warnings = FORMAT_VERSION, "\n".join(report.warnings)
    changes.note_baked(scene, is_whole=objects is None)
    return Bake(report, reading, simulation.motion)


def rest_of(performance: Performance, reading: Reading) -> snapshots.Snapshot:
    """The values that Clear will put back. Where an earlier bake has overwritten one, its record has it."""
    obj, channels = performance
    known = json.loads(settings_of(obj).bake.rest or "{}") | reading.starts.get(obj, {})
    return {path: known[path] if path in known else snapshots.value_at(obj, path) for path, _, _ in channels}


def outcome_of(obj: Object) -> Outcome | None:
    text = settings_of(obj).bake.outcome
    return Outcome(**json.loads(text)) if text else None


def scaled(steps: Generator[float, None, Result], share: float) -> Generator[float, None, Result]:
    try:
        while True:
            yield share * next(steps)
    except StopIteration as stop:
        return stop.value
    finally:
        steps.close()


def finished(steps: Generator[float, None, Result]) -> Result:
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        return stop.value
