"""The five-sensor rule: from which rays hit something to which way to steer."""

from __future__ import annotations

from typing import NamedTuple


class Advice(NamedTuple):
    m: float  # from -1 to 1. Positive means "go right"
    is_blocked: bool = False  # the gap ahead is too narrow


def five_sensor_rule(
    left_angled: bool, left: bool, centre: bool, right: bool, right_angled: bool, normal_points_left: bool
) -> Advice:
    m = (1.0 if left else 0.5 if left_angled else 0.0) - (1.0 if right else 0.5 if right_angled else 0.0)
    if m == 0 and centre:
        return Advice(-1.0 if normal_points_left else 1.0)
    return Advice(m, is_blocked=m == 0 and left)  # two angled hits alone are only a corridor
