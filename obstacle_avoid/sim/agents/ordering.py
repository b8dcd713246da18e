"""The agents' orders on one frame, as a row each."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ..itinerary import Stage
from ..orders import Orders
from .crowd import Crowd


class CrowdOrders(NamedTuple):
    stages: dict[int, Stage]
    boardings: list[tuple[str, int]]  # the key of a floor, with the agent
    pace: Array
    is_shown: Array
    is_present: Array


def crowd_orders(crowd: Crowd, orders: Orders) -> CrowdOrders:
    found = CrowdOrders({}, [], np.full(crowd.count, np.inf), np.ones(crowd.count, bool), np.ones(crowd.count, bool))
    for name, order in orders.each.items():
        if (index := crowd.index_of.get(name)) is not None:
            found.pace[index], found.is_shown[index], found.is_present[index] = (
                order.pace,
                order.is_shown,
                order.is_present,
            )
            if order.boards:
                found.boardings.append((order.boards, index))
            if order.stage:
                found.stages[index] = order.stage
    return found
