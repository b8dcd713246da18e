"""What all agents are and where they stand, one row each."""

from __future__ import annotations

import numpy as np

from ...collision.capsule import Capsule
from ...collision.scenery import Array
from ...collision.surface import Surface
from ...collision.terrain import Terrain
from ..shot import Shot, at


class Agents:
    def __init__(self, shot: Shot) -> None:
        self.specs = shot.agents
        self.count, self.dt = len(self.specs), 1 / shot.fps
        # Agents of one size share a body, and through it their routes.
        shared: dict[tuple[Terrain, float, float, float, bool, bool], Capsule] = {}
        self.bodies = []
        for spec in self.specs:
            key = (
                shot.scenery.terrain(spec.max_slope),
                spec.radius,
                spec.height,
                spec.step_height,
                spec.grounded,
                spec.flies,
            )
            if key not in shared:
                shared[key] = Capsule(*key)
            self.bodies.append(shared[key])
        self._plain_bodies = self.bodies

        self.radius, self.acceleration = self.column("radius"), self.column("acceleration")
        self.turn_speed, self.start_frame = self.column("turn_speed"), self.column("start_frame")
        self.priority = self.column("priority")
        self.flies, self.grounded = self.column("flies", bool), self.column("grounded", bool)
        self.height = np.maximum(self.column("height"), 2 * self.radius)
        self.banks = self.flies & [spec.goal.kind != "ANIMATION" for spec in self.specs]
        self.crown = self.height - self.radius  # the centre of the upper cap
        self.axes = np.ones((self.count, 3))  # multiplies a vector to leave only what the agent can steer
        self.axes[:, 2] = self.flies
        self.pace = np.maximum([spec.speed.max() for spec in self.specs], 0.01 * self.radius)  # the scale of speeds
        self.top_speed = np.array([spec.speed[0] for spec in self.specs], float)
        self._keyed = [index for index, spec in enumerate(self.specs) if len(spec.speed) > 1]

        self.position = self.column("position").reshape(-1, 3)
        self.yaw = self.column("yaw")
        self.velocity = self.facing() * np.minimum(self.column("start_speed"), self.top_speed)[:, None]
        self.yaw_rate, self.bank = np.zeros(self.count), np.zeros(self.count)

    def add_scenery(self, obstacles: Surface | None) -> None:
        """Replace whatever was added before."""
        bodies = {body: body.among(obstacles) if obstacles else body for body in set(self._plain_bodies)}
        self.bodies = [bodies[body] for body in self._plain_bodies]

    def column(self, name: str, kind: type = float) -> Array:
        return np.array([getattr(spec, name) for spec in self.specs], kind)

    def facing(self) -> Array:
        return np.stack([np.cos(self.yaw), np.sin(self.yaw), np.zeros(self.count)], axis=1)

    def read_keyed_speeds(self, frame: int) -> None:
        for index in self._keyed:
            self.top_speed[index] = at(self.specs[index].speed, frame)
