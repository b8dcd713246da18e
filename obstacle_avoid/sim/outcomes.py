"""How each actor fared, derived from a simulation's motion and its last state."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from ..collision.clearance import FAR, SKIN
from ..maths.arrays import Array
from ..maths.polylines import stations
from ..maths.vectors import lengths
from .blockers import agent_blocker, is_queuing_at_signal, lasting_occupant, vehicle_blocker
from .directing.calls import StopVisit, is_riding
from .itinerary import Visit
from .progress import Progress
from .report import ActorBox, Outcome
from .shot import ActorSpec
from .simulation import Simulation


class Trace(NamedTuple):
    """What is known of one actor, agent or car."""

    distance: float
    stalls: list[int]  # the frames on which one began
    speeds: Array  # by frame
    progress: Progress  # its row
    is_unreachable: bool
    is_at_signal: bool
    least_clearance: float | None
    find_blocker: Callable[[], str | None]


def outcomes_of(simulation: Simulation, boxes: Iterable[ActorBox] = ()) -> dict[str, Outcome]:
    """`boxes` are those of the agents, and then of the cars."""
    traces = [*agent_traces(simulation), *vehicle_traces(simulation)]
    each = zip(simulation.director.actors, traces, chain(boxes, repeat(ActorBox())))
    return {actor.name: outcome_from(simulation, actor, trace, box) for actor, trace, box in each}


def agent_traces(simulation: Simulation) -> Iterator[Trace]:
    state, motion, done = simulation.state.agents, simulation.motion.agents, slice(simulation.frame + 1)
    if state is None or simulation.crowd is None:
        return
    strides = (lengths(after - before) for before, after in pairwise(motion.position[done]))
    distances = sum(strides, np.zeros(simulation.crowd.count)).tolist()
    clearances = (state.clearances.least + SKIN * simulation.crowd.radius).tolist()
    stalls = stalls_in(motion.is_stalled[done])
    progresses = map(Progress, *(column.tolist() for column in state.steering.progress))
    for index, (route, progress, clearance) in enumerate(
        zip(state.steering.routing.routes.each, progresses, clearances)
    ):
        is_unreachable = not route.is_complete
        yield Trace(
            distances[index],
            stalls[index],
            motion.speed[done, index],
            progress,
            is_unreachable,
            state.steering.is_at_signal.item(index),
            clearance if clearance < FAR / 2 else None,
            partial(agent_blocker, simulation, index),
        )


def vehicle_traces(simulation: Simulation) -> Iterator[Trace]:
    done = slice(simulation.frame + 1)
    for index, (vehicle, state) in enumerate(zip(simulation.vehicles, simulation.state.vehicles)):
        motion = simulation.motion.cars[index]
        yield Trace(
            float(stations(motion.position[done])[-1]),
            stalls_in(motion.is_stalled[done, None])[0],
            motion.speed[done],
            state.progress,
            state.route.has_end and not state.route.is_complete,
            is_queuing_at_signal(simulation, index),
            state.least_clearance if state.least_clearance < vehicle.clearance_limit else None,
            partial(vehicle_blocker, simulation, index),
        )


def stalls_in(is_stalled: Array) -> list[list[int]]:
    """For each actor, from a row per frame."""
    found: list[list[int]] = [[] for _ in range(is_stalled.shape[1])]
    for frame, actor in np.argwhere(is_stalled[1:] > is_stalled[:-1]).tolist():
        found[actor].append(frame + 1)
    return found


def outcome_from(simulation: Simulation, actor: ActorSpec, trace: Trace, box: ActorBox) -> Outcome:
    first, contact = simulation.shot.first_frame, simulation.motion.contacts.get(actor.name)
    status, since = status_of(simulation, actor, trace)
    occupant = lasting_occupant(simulation, actor) if status == "waiting" else None
    status, exit_frame = "blocked" if occupant else status, simulation.state.directing.exits.get(actor.name)
    is_stuck = status in {"blocked", "unreachable"}
    return Outcome(
        status,
        arrival_frame=first + since if status == "arrived" else None,
        stuck_frame=first + since if is_stuck else None,
        distance=trace.distance,
        least_clearance=trace.least_clearance,
        trouble_frames=[first + stall for stall in trace.stalls],
        contact_frame=first + contact.frame if contact else None,
        contact_object=contact.obstacle if contact else None,
        blocker=occupant or (trace.find_blocker() if is_stuck and exit_frame is None else None),
        exit_frame=None if exit_frame is None else first + exit_frame,
        stops=[entry_for(visit, first) for visit in simulation.state.directing.history_of(actor.name).visits],
        **box._asdict(),
    )


def status_of(simulation: Simulation, actor: ActorSpec, trace: Trace) -> tuple[str, int]:
    """And the frame from which it holds, if it is one that lasts."""
    directing, progress, director = simulation.state.directing, trace.progress, simulation.director
    call, exit_frame = directing.calls.get(actor.name), directing.exits.get(actor.name)
    stopped = int(progress.arrived_on if progress.has_arrived else progress.gained_on)
    missed = next((visit.departure for visit in call.log if visit.arrival is None), None) if call else None
    if missed is not None:
        return "unreachable", missed
    if exit_frame is not None:
        return "arrived", exit_frame
    if actor.name in directing.due:
        return "waiting", actor.cues.entrance or 0
    if call and call.arrival is not None:
        is_last = director.tours[actor.name].is_last(call.number)
        return "arrived" if is_last and not actor.cues.exits else "waiting", call.arrival
    if trace.is_unreachable and not (call and isinstance(call.stage, Visit)):
        now = simulation.whereabouts(simulation.state.agents, simulation.state.vehicles, actor)
        return "waiting" if is_riding(director.ways, actor, now, simulation.frame) else "unreachable", stopped
    standstill = simulation.shot.params.progress.standstill_share * actor.speed_scale
    if progress.has_arrived and actor.cues.mark is not None:  # a mark is the frame on which it comes to rest
        stopped += int((np.abs(trace.speeds[stopped:]) <= standstill).argmax())
    if progress.has_arrived and call is None:
        return "arrived", stopped
    if progress.has_arrived and call:  # it is coming to rest at its stop, or stands in a queue or at a landing
        return "moving" if call.is_on_last_leg else "waiting", stopped
    if trace.is_at_signal and abs(trace.speeds[-1]) <= standstill:
        return "waiting", stopped
    return "blocked" if progress.stalled > simulation.shot.params.progress.blocked_time else "moving", stopped


def entry_for(visit: StopVisit, first_frame: int) -> dict[str, Any]:
    arrival, departure = (None if own is None else first_frame + own for own in (visit.arrival, visit.departure))
    return {"stop": visit.stop + 1, "target": visit.target, "arrival_frame": arrival, "departure_frame": departure}
