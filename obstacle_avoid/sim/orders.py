"""What `directing` tells the agents and the vehicles on one frame."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..maths.arrays import Array
from .itinerary import Stage, Tour, stage_on
from .shot import ActorSpec

Locator = Callable[[str], Array]  # from an actor's name to where it is


class Order(NamedTuple):
    """The defaults leave an actor to its itinerary."""

    stage: Stage | None = None  # in place of its Tour
    pace: float = math.inf  # the speed that meets its mark
    halts: bool = True  # at its goal. One that exits there does not
    is_shown: bool = True  # and so under way
    is_present: bool = True  # to others, which it is a little before it shows
    leaves_in: float = math.inf  # seconds until it sets off from its stop, past which what comes there is no threat
    boards: str | None = None  # the key of a floor that will stand for long enough, and so is scenery to it


NO_ORDER = Order()


class Orders(NamedTuple):
    each: Mapping[str, Order]  # for the actors that are directed
    locate: Locator

    def of(self, actor: ActorSpec) -> Order:
        return self.each.get(actor.name, NO_ORDER)

    def stage_of(self, actor: ActorSpec, frame: int) -> Stage:
        stage = self.of(actor).stage or stage_on(actor.itinerary, frame)
        assert not isinstance(stage, Tour)
        return stage
