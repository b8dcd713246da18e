"""Bake and Clear."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass

from bpy.types import Object, Scene

from ..sim.motion import Motion, Outcome, Report
from ..sim.simulation import Simulation
from . import changes, records, stash
from .advice import warnings_about
from .checks import check_editable
from .evaluation import in_scene, playhead_kept
from .keys import TakeWriter
from .reading import Reading, read
from .roles import actor_of, actors_in, actors_of
from .settings import FORMAT_VERSION, settings_of
from .steps import Step, Steps, finished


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
    baked = list(filter(records.is_baked, scene.objects))
    if objects is not None:
        chosen = {actor_of(obj) or obj for obj in objects}
        baked = [obj for obj in baked if (actor_of(obj) or obj) in chosen]
    for obj in baked:
        check_editable(obj)
    with in_scene(scene), playhead_kept(scene):
        stash.remove(baked)
    settings_of(scene).warnings = ""


def bake_in_steps(scene: Scene, objects: Iterable[Object] | None = None) -> Steps[Bake]:
    """Closing the generator at any step cancels, and changes nothing."""
    reading = yield from read(scene, actors_in(scene) if objects is None else actors_of(objects))
    yield Step("read")
    simulation = Simulation(reading.shot)
    simulation.record_sensors()
    yield Step("plan")
    while not simulation.is_finished:
        simulation.step()
        simulation.record_sensors()
        yield Step("simulate", simulation.frame / reading.shot.frame_count)
    motion = simulation.motion
    report = Report(scene.frame_start, scene.frame_end, simulation.outcomes(), warnings_about(reading.shot, motion))
    bake = Bake(report, reading, motion)
    yield from keyed(scene, bake)

    settings = settings_of(scene)
    settings.format_version, settings.warnings = FORMAT_VERSION, "\n".join(report.warnings)
    changes.note_baked(scene, is_whole=objects is None)
    return bake


def keyed(scene: Scene, bake: Bake) -> Steps[None]:
    """Write every take first, and only then play them."""
    reading, takes = bake.reading, []
    outcomes = {actor: json.dumps(vars(bake.report.agents[actor.name_full])) for actor in reading.starts}
    with TakeWriter(scene.frame_start, thin=not settings_of(scene).use_all_frames) as writer:
        for take in writer.write(reading.performances(bake.motion)):
            takes.append(take)
            yield Step("keys", min(len(takes) / len(outcomes), 1))
        with in_scene(scene), changes.ignored(), playhead_kept(scene):
            stash.install(takes, reading.starts, outcomes)
            stash.remove(set(reading.baked_before) - {take.obj for take in takes})  # a walk that has been unset


def outcome_of(obj: Object) -> Outcome | None:
    text = settings_of(obj).bake.outcome
    return Outcome(**json.loads(text)) if text else None
