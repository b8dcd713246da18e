"""How each actor fared, derived from a simulation's motion and its last state."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..collision.clearance import FAR, SKIN
from ..maths.arrays import Array
from ..maths.polylines import stations
from ..maths.vectors import lengths
from .events import Contact
from .progress import Progress
from .shot import Shot
from .simulation import Simulation


@dataclass(frozen=True)
class Outcome:
    """How one actor fared. Frames are scene frames."""

    status: str  # arrived, moving, blocked or unreachable
    arrival_frame: int | None
    stuck_frame: int | None
    distance: float
    least_clearance: float | None  # None if nothing came near
    trouble_frames: list[int]  # where it stalled for a while
    contact_frame: int | None = None
    contact_object: str | None = None


@dataclass(frozen=True)
class Report:
    frame_start: int
    frame_end: int
    agents: dict[str, Outcome]
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {
            "frame_start": self.frame_start,
            "frame_end": self.frame_end,
            "agents": {name: dict(vars(outcome)) for name, outcome in self.agents.items()},
            "warnings": list(self.warnings),
        }

    def summary(self) -> str:
        counts = Counter(outcome.status for outcome in self.agents.values())
        return ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))


class Trace(NamedTuple):
    """What is known of one actor, agent or car."""

    distance: float
    is_stalled: Array  # by frame
    progress: Progress  # its row
    is_unreachable: bool
    least_clearance: float | None


def outcomes_of(simulation: Simulation) -> dict[str, Outcome]:
    shot, traces = simulation.shot, [*agent_traces(simulation), *vehicle_traces(simulation)]
    names = [spec.name for spec in (*shot.agents, *shot.cars)]
    return {name: outcome_from(shot, trace, simulation.motion.contacts.get(name)) for name, trace in zip(names, traces)}


def agent_traces(simulation: Simulation) -> Iterator[Trace]:
    state, motion, done = simulation.state.agents, simulation.motion.agents, slice(simulation.frame + 1)
    if state is None or simulation.crowd is None:
        return
    strides = (lengths(after - before) for before, after in pairwise(motion.position[done]))
    distances = sum(strides, np.zeros(simulation.crowd.count)).tolist()
    clearances = (state.clearances.least + SKIN * simulation.crowd.radius).tolist()
    for index, route in enumerate(state.steering.routing.routes.each):
        progress, clearance = Progress(*(column[index] for column in state.steering.progress)), clearances[index]
        is_unreachable = not route.is_complete
        yield Trace(
            distances[index],
            motion.is_stalled[done, index],
            progress,
            is_unreachable,
            clearance if clearance < FAR / 2 else None,
        )


def vehicle_traces(simulation: Simulation) -> Iterator[Trace]:
    done = slice(simulation.frame + 1)
    for vehicle, state, motion in zip(simulation.vehicles, simulation.state.vehicles, simulation.motion.cars):
        yield Trace(
            float(stations(motion.position[done])[-1]),
            motion.is_stalled[done],
            Progress(*(column[0] for column in state.progress)),
            state.route.has_end and not state.route.is_complete,
            state.least_clearance if state.least_clearance < vehicle.clearance_limit else None,
        )


def outcome_from(shot: Shot, trace: Trace, contact: Contact | None) -> Outcome:
    progress, first = trace.progress, shot.first_frame
    status = "blocked" if progress.stalled > shot.params.progress.blocked_time else "moving"
    status = "unreachable" if trace.is_unreachable else "arrived" if progress.has_arrived else status
    stopped = first + int(progress.arrived_on if progress.has_arrived else progress.gained_on)
    return Outcome(
        status,
        arrival_frame=stopped if status == "arrived" else None,
        stuck_frame=stopped if status in {"blocked", "unreachable"} else None,
        distance=trace.distance,
        least_clearance=trace.least_clearance,
        trouble_frames=(first + 1 + np.flatnonzero(trace.is_stalled[1:] > trace.is_stalled[:-1])).tolist(),
        contact_frame=first + contact.frame if contact else None,
        contact_object=contact.obstacle if contact else None,
    )
