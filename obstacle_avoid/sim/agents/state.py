"""What all agents are and where they stand, one row each."""

from __future__ import annotations

import numpy as np

from ...collision.surface import Surface
from ...maths.arrays import Array
from ...maths.vectors import from_columns
from ..shot import Shot, at
from .bodies import bodies_for


class Agents:
    def __init__(self, shot: Shot) -> None:
        self.specs = shot.agents
        self.count, self.dt = len(self.specs), 1 / shot.fps
        self._plain_bodies = bodies_for(shot)
        self.add_scenery(None)

        self.radius, self.acceleration = self.column("radius"), self.column("acceleration")
        self.turn_speed, self.start_frame = self.column("turn_speed"), self.column("start_frame")
        self.priority = self.column("priority", np.int32)
        self.flies, self.grounded = self.column("flies", bool), self.column("grounded", bool)
        self.height = np.maximum(self.column("height"), 2 * self.radius)
        self.banks = self.flies & [spec.goal.kind != "ANIMATION" for spec in self.specs]
        # Multiplies a vector to leave only what the agent can steer.
        self.axes = from_columns(np.ones(self.count), np.ones(self.count), self.flies)
        self.pace = np.maximum([spec.top_speed for spec in self.specs], 0.01 * self.radius)  # the scale of speeds
        self.top_speed = np.array([spec.speed[0] for spec in self.specs], float)
        self._keyed = [index for index, spec in enumerate(self.specs) if len(spec.speed) > 1]

        self.position = np.asfortranarray(self.column("position"))
        self.yaw = self.column("yaw")
        self.velocity = self.facing() * np.minimum(self.column("start_speed"), self.top_speed)[:, None]
        self.yaw_rate, self.bank = np.zeros(self.count), np.zeros(self.count)

    def add_scenery(self, obstacles: Surface | None) -> None:
        """Replace whatever was added before."""
        bodies = {body: body.among(obstacles) if obstacles else body for body in set(self._plain_bodies)}
        self.bodies = [bodies[body] for body in self._plain_bodies]
        self.floor_plans = max((body.floor_plans for body in bodies.values()), key=len)

    def column(self, name: str, kind: type = float) -> Array:
        return np.array([getattr(spec, name) for spec in self.specs], kind)

    def facing(self) -> Array:
        return from_columns(np.cos(self.yaw), np.sin(self.yaw), np.zeros(self.count))

    def read_keyed_speeds(self, frame: int) -> None:
        for index in self._keyed:
            self.top_speed[index] = at(self.specs[index].speed, frame)
