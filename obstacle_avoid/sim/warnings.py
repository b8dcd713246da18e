"""What a bake did differently from what was asked, though no actor is stuck."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from ..maths.arrays import Array
from ..maths.polylines import nearest_points
from ..maths.series import at
from ..maths.vectors import lengths
from .itinerary import FollowKeys, FollowPath, Tour, Wait
from .motion import CarMotion
from .objectives import Destination
from .report import Outcome
from .shot import CarSpec, Shot
from .simulation import Simulation
from .vehicles.state import VehicleState


def late_warnings(shot: Shot, outcomes: dict[str, Outcome]) -> Iterator[str]:
    """For each mark within the shot that was not met."""
    slack, last = shot.params.directing.late_time * shot.fps, shot.frame_count - 1
    for actor in (*shot.agents, *shot.cars):
        tour, outcome = actor.itinerary[-1], outcomes[actor.name]
        marks = [("its goal", actor.cues.mark, outcome.arrival_frame)]
        if isinstance(tour, Tour):
            arrivals = {stop["stop"]: stop["arrival_frame"] for stop in reversed(outcome.stops)}
            marks = [(f"stop {n}", stop.mark, arrivals.get(n)) for n, stop in enumerate(tour.stops, 1)]
        for place, mark, arrival in marks:
            if mark is not None and (last if arrival is None else arrival - shot.first_frame) > mark + slack:
                fact = f"does not reach {place}" if arrival is None else f"reaches {place} on frame {arrival}, and not"
                yield (
                    f'"{actor.name}" {fact} by frame {shot.first_frame + mark}. '
                    "Raise its Speed, start it earlier or nearer, or set a later Arrive Frame"
                )


def driving_warnings(simulation: Simulation, outcomes: dict[str, Outcome]) -> Iterator[str]:
    shot, motion = simulation.shot, simulation.motion
    for car, driven, state in zip(shot.cars, motion.cars, simulation.state.vehicles):
        stage, is_shown = car.itinerary[-1], ~motion.directions.is_absent[:, motion.directions.column_of[car.name]]
        frames = np.flatnonzero(is_shown)
        if isinstance(stage, FollowKeys):
            yield from off_keys(shot, car, stage, driven.position, frames)
        elif isinstance(stage, FollowPath) and not stage.is_moving:
            yield from off_path(shot, car, stage, driven.position, frames[:: shot.params.avoidance_period(shot.fps)])
        yield from trailers_that_touch(shot, car, driven)
        if outcomes[car.name].status == "arrived" and not car.cues.exits:
            yield from parked_askew(shot, car, state)
        is_stuck = outcomes[car.name].status in {"blocked", "unreachable"}
        if is_stuck and state.refusal:
            yield f'"{car.name}" {state.refusal}'
        elif car.trailers and is_stuck and not isinstance(stage, FollowKeys):
            yield (
                f'"{car.name}" cannot reverse with a trailer, and finds no way forward. '
                "Give it more room to turn, or a path that it can drive in one go"
            )


def parked_askew(shot: Shot, car: CarSpec, state: VehicleState) -> Iterator[str]:
    goal = state.route.objective
    if isinstance(goal, Destination) and goal.facing is not None and car.planning:
        angle = abs(math.remainder(state.drive.pose.yaw - goal.facing, math.tau))
        if angle > shot.params.vehicles.pursuit.max_askew:
            yield f'"{car.name}" parks {math.degrees(angle):.0f}° askew. Give it a longer space, or more Max Steering'


def trailers_that_touch(shot: Shot, car: CarSpec, driven: CarMotion) -> Iterator[str]:
    units = np.concatenate([driven.matrix[:, None], driven.trailers], axis=1)
    headings = units[..., 0, 0] + 1j * units[..., 1, 0]
    for trailer, angles in zip(car.trailers, np.abs(np.angle(headings[:, 1:] * headings[:, :-1].conj())).T):
        if (
            trailer.clear_articulation < trailer.max_articulation
            and (is_in := angles > trailer.clear_articulation).any()
        ):
            yield (
                f'"{trailer.name}" swings into what tows it on frame {shot.first_frame + is_in.argmax()}. '
                "Move its parts further back from its hitch, or widen the bend"
            )


def off_keys(shot: Shot, car: CarSpec, keys: FollowKeys, places: Array, frames: Array) -> Iterator[str]:
    gaps = np.array([lengths((places[frame] - at(keys.places, frame))[:2]) for frame in frames.tolist()])
    if (is_off := gaps > shot.params.vehicles.keys.late_gap * car.footprint.length).any():
        if isinstance(car.itinerary[0], Wait):
            fix = "Set its Start Frame and Start Variation to 0"
        else:
            towing = " without its trailer jackknifing" if car.trailers else ""
            fix = f"Clear its way there, or key a speed and a turn that it can drive{towing}"
        yield (
            f'"{car.name}" misses its keys from frame {shot.first_frame + frames[is_off.argmax()]}, by up to '
            f"{gaps.max():.3g} units. {fix}"
        )


def off_path(shot: Shot, car: CarSpec, path: FollowPath, places: Array, frames: Array) -> Iterator[str]:
    """The way to the path does not count."""
    line = np.vstack([path.points, path.points[: path.is_closed]]) * (1, 1, 0)
    gaps = np.array([nearest_points(line, place)[1].min() for place in places[frames] * (1, 1, 0)])
    is_near = gaps <= shot.params.vehicles.pursuit.max_stray * car.footprint.length
    if (strays := gaps * (np.logical_or.accumulate(is_near) & ~is_near)).any():
        yield (
            f'"{car.name}" strays {strays.max():.3g} units from its path on frame '
            f"{shot.first_frame + frames[strays.argmax()]}. Move the path clear of what it drives round"
        )
