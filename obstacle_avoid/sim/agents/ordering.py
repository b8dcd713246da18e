"""The agents' orders on one frame, as a row each."""

from __future__ import annotations

from functools import lru_cache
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
    leaves_in: Array
    is_shown: Array
    is_present: Array


def crowd_orders(crowd: Crowd, orders: Orders) -> CrowdOrders:
    if not orders.each:
        return no_orders(crowd.count)
    pace, leaves_in, is_shown, is_present = map(np.copy, no_orders(crowd.count)[2:])
    own = {crowd.index_of[name]: order for name, order in orders.each.items() if name in crowd.index_of}
    for index, order in own.items():
        pace[index], leaves_in[index] = order.pace, order.leaves_in
        is_shown[index], is_present[index] = order.is_shown, order.is_present
    stages = {index: order.stage for index, order in own.items() if order.stage}
    boardings = [(order.boards, index) for index, order in own.items() if order.boards]
    return CrowdOrders(stages, boardings, pace, leaves_in, is_shown, is_present)


@lru_cache(1)
def no_orders(count: int) -> CrowdOrders:
    never, everyone = np.full(count, np.inf), np.ones(count, bool)
    never.flags.writeable = everyone.flags.writeable = False  # they are shared
    return CrowdOrders({}, [], never, never, everyone, everyone)
