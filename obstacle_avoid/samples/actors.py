"""The people and cars of the samples, each put in its place. Headings are in degrees from +X."""

from __future__ import annotations

import math
from typing import Any

from .car_model import add_car
from .kit import SceneBuilder, configure
from .person import add_person
from .shapes import XY, Colour


def car(builder: SceneBuilder, name: str, colour: Colour, at: XY, heading: float, **settings: Any) -> Any:
    return placed(add_car(builder.scene, builder.scene.collection, colour), name, at, heading, settings)


def person(builder: SceneBuilder, name: str, at: XY, heading: float, **settings: Any) -> Any:
    return placed(add_person(builder.scene, builder.scene.collection), name, at, heading, settings)


def placed(actor: Any, name: str, at: XY, heading: float, settings: dict[str, Any]) -> Any:
    actor.name, actor.location, actor.rotation_euler.z = name, (*at, 0)[:3], math.radians(heading + 90)
    return configure(actor, **settings)
