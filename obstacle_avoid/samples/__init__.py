"""The sample scenes, built by code so that they suit whichever Blender is running."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bpy.types import Scene

from . import flock, indoors, outdoors, station, town


class Sample(NamedTuple):
    build: Callable[[Scene], None]
    description: str
    best_frame: int  # for its picture
    shows_trails: bool = True
    shows_casts: bool = False  # and the rays of cars


SAMPLES = {
    "room": Sample(
        indoors.room, "A robot and a visitor that find their way by deflection alone", 290, shows_casts=True
    ),
    "road": Sample(outdoors.road, "A car that steers round obstacles by its five sensors", 149, shows_casts=True),
    "house": Sample(
        indoors.house, "A visitor that plans its way upstairs, and a drone that flies in by the window", 300
    ),
    "hills": Sample(outdoors.hills, "A car that crosses hills and backs into a parking space", 330),
    "street": Sample(outdoors.street, "Cars, people and a keyed tram that make way for each other", 190, False),
    "station": Sample(station.station, "Travellers that queue, sit, and take the stairs or an escalator", 330, False),
    "town": Sample(town.town, "Lanes, signals and crossings, with a bus, a lorry, cars and people", 570, False),
    "flock": Sample(flock.flock, "Birds that keep together between towers", 150, False),
}


def menu_items() -> list[tuple[str, str, str, int]]:
    return [(name, name.title(), sample.description, number) for number, (name, sample) in enumerate(SAMPLES.items())]


def build(name: str, scene: Scene) -> None:
    """Fill an empty scene, which must be the context's. Nothing is baked."""
    scene.name = name.title()
    SAMPLES[name].build(scene)
    scene.frame_set(scene.frame_start)
