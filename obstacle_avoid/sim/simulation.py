"""The step loop that the preview, the bake and the command line all run."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np

from ..collision.clearance import FAR
from ..maths.arrays import Array
from ..maths.vectors import lengths
from .agents.flock import Flock
from .motion import Motion, Outcome
from .progress import NEVER, Progress
from .shot import Shot
from .surroundings import Surroundings
from .vehicles.car import Car


class Simulation:
    def __init__(self, shot: Shot, frame: int = 0) -> None:
        """The actors stand where the shot puts them on `frame`, which is counted from the shot's first."""
        self.shot, self.frame = shot, frame
        self.motion = Motion(shot)
        self.agent_index = {spec.name: index for index, spec in enumerate(shot.agents)}
        self.flock = Flock(shot, frame, self._locate) if shot.agents else None
        self.cars = [Car(shot, spec, self._locate) for spec in shot.cars]
        self._surroundings = Surroundings(shot, self.cars, self.flock)
        self._record()

    @property
    def is_finished(self) -> bool:
        return self.frame >= self.shot.frame_count - 1

    def step(self) -> None:
        """Cars go first, in order of priority, since an agent can react within the frame and a car cannot."""
        for car in self._surroundings.cars_by_rank:
            car.step(self.frame, self._surroundings.of_car(car, self.frame))
        if self.flock:
            self.flock.step(self.frame, self._surroundings.of_agents(self.frame))
        self.frame += 1
        self._record()

    def record_sensors(self) -> None:
        """On request only, since a car that keeps to its plan has no need to read them."""
        for car, motion in zip(self.cars, self.motion.cars):
            motion.sensors[self.frame] = [ray.echo.distance if ray.echo else np.nan for ray in car.rays()]

    def outcomes(self) -> dict[str, Outcome]:
        results, done = {}, slice(self.frame + 1)
        if self.flock:
            strides = (lengths(after - before) for before, after in pairwise(self.motion.agents.position[done]))
            distances = sum(strides, np.zeros(len(self.shot.agents))).tolist()
            clearances = self.flock.spots.least_clearance().tolist()
            for index, spec in enumerate(self.shot.agents):
                clearance = clearances[index] if clearances[index] < FAR / 2 else math.inf
                results[spec.name] = self._outcome(self.flock.guide.progress, index, distances[index], clearance)
        for car, motion in zip(self.cars, self.motion.cars):
            distance = float(lengths(np.diff(motion.position[done], axis=0)).sum())
            clearance = car.least_clearance if car.least_clearance < car.clearance_limit else math.inf
            results[car.spec.name] = self._outcome(car.progress, 0, distance, clearance)
        return results

    def _outcome(self, progress: Progress, index: int, distance: float, clearance: float) -> Outcome:
        status, first = progress.status(index), self.shot.first_frame
        stopped = progress.gained_at[index] if progress.arrived_at[index] == NEVER else progress.arrived_at[index]
        contact = progress.contacts.get(index)
        return Outcome(
            status,
            arrival_frame=first + int(stopped) if status == "arrived" else None,
            stuck_frame=first + int(stopped) if status in {"blocked", "unreachable"} else None,
            distance=distance,
            least_clearance=clearance if clearance < math.inf else None,
            trouble_frames=[first + frame for frame in progress.troubles.get(index, ())],
            contact_frame=first + contact[0] if contact else None,
            contact_object=contact[1] if contact else None,
        )

    def _locate(self, name: str) -> Array:
        """Where an actor is, for those that follow it."""
        if self.flock and name in self.agent_index:
            return self.flock.agents.position[self.agent_index[name]].copy()
        car = next(car for car in self.cars if car.spec.name == name)
        return np.array((*car.pose.ahead(car.spec.footprint.middle), car.pose.z))

    def _record(self) -> None:
        if self.flock:
            self.flock.record(self.motion.agents, self.frame)
        for car, motion in zip(self.cars, self.motion.cars):
            car.record(motion, self.frame)
