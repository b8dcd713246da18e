"""A cycle of cars that stand and wait for each other is broken by the one of lowest rank, which drives round."""

from __future__ import annotations

from collections.abc import Sequence

from .state import VehicleState
from .vehicle import Vehicle


def deadlock_breakers(vehicles: Sequence[Vehicle], states: Sequence[VehicleState]) -> dict[str, str]:
    """By name, each car that must give up waiting, and the one that it waits for. Rank is by priority, then name."""
    waits = {
        vehicle.spec.name: state.driver.decision.free_way.blocker
        for vehicle, state in zip(vehicles, states)
        if state.driver.decision and not state.drive.velocity
    }
    ranks, found = {own.spec.name: (own.spec.priority, -index) for index, own in enumerate(vehicles)}, {}
    for name, blocker in waits.items():
        other = blocker
        for _ in waits:
            if other == name or other not in waits or ranks[other] < ranks[name]:
                break
            other = waits[other]
        if other == name:
            found[name] = blocker
    return found
