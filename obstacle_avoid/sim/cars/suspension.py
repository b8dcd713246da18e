"""Ground: wheels that steer, roll and follow the road, and a body that rides on springs."""

from __future__ import annotations

import math

import numpy as np
from mathutils import Vector

from ...collision.chassis import Pose
from ...collision.scenery import Array
from ...collision.terrain import Terrain
from ..shot import CarSpec, WheelSpec

TYRE_SAMPLES = (0.0, -0.3, 0.3, -0.6, 0.6, -0.85, 0.85)  # radii ahead of the hub, so that a kerb is rolled over
LEAN_PER_G = math.radians(5)
MAX_SWAY = 0.7  # of the guard's margin, by which the roof may move
SPRING_STEP = 1 / 120


class Suspension:
    def __init__(self, terrain: Terrain, spec: CarSpec, pose: Pose, margin: float, gravity: float) -> None:
        self.terrain, self.spec, self.gravity = terrain, spec, gravity
        size = spec.footprint
        sway = MAX_SWAY * margin / size.height
        self._travel = np.array([min(0.3 * size.step, 0.03 * size.height), sway / 2, sway])
        self.wheels = np.zeros((len(spec.wheels), 3))  # lift, steering angle, spin
        self.body = np.zeros(3)  # heave, pitch and roll against the wheels
        self._road, self._rate = self._road_under(pose), np.zeros(3)
        self._road_rate: Array | None = None
        self._hubs: list[Vector] = []
        self.place_wheels(pose, 0.0)

    def place_wheels(self, pose: Pose, steer: float) -> None:
        matrix, hubs = pose.matrix(), []
        rotation, wheelbase = matrix.to_3x3(), self.spec.footprint.wheelbase
        curvature = math.tan(steer) / wheelbase
        for index, wheel in enumerate(self.spec.wheels):
            # Ackermann: every axle points at the one centre of the turn.
            angle = (
                math.atan2(wheel.ahead * curvature, 1 - wheel.left * curvature) if wheel.ahead > wheelbase / 2 else 0.0
            )
            hub = matrix @ Vector((wheel.ahead, wheel.left, wheel.height))
            lift = self._lift(wheel, hub, pose.yaw + angle) * rotation[2][2] if pose.feet else 0.0
            hubs.append(hub + rotation @ Vector((0.0, 0.0, lift)))
            if self._hubs:
                between = (angle + self.wheels[index, 1]) / 2
                ahead = rotation @ Vector((math.cos(between), math.sin(between), 0.0))
                self.wheels[index, 2] += (hubs[index] - self._hubs[index]).dot(ahead) / wheel.radius
            self.wheels[index, :2] = lift, angle
        self._hubs = hubs

    def ride(self, pose: Pose, forward: float, leftward: float, dt: float) -> None:
        """Advance the springs under the car's acceleration and the road's jolts."""
        springs, road = self.spec.springs, self._road_under(pose)
        road_rate = (road - self._road) / dt
        if self._road_rate is not None:
            self._rate -= road_rate - self._road_rate
        self._road, self._road_rate = road, road_rate
        rest = np.array([0.0, forward / 2, leftward]) * springs.lean * LEAN_PER_G / self.gravity
        stiffness, count = math.tau * springs.frequency, math.ceil(dt / SPRING_STEP)
        for _ in range(count):
            pull = stiffness**2 * (rest - self.body) * dt / count
            self._rate = (self._rate + pull) / (1 + 2 * springs.damping * stiffness * dt / count)
            self.body = self.body + self._rate * dt / count
        self._rate[np.abs(self.body) > 2 * self._travel] = 0
        self.body = np.clip(self.body, -2 * self._travel, 2 * self._travel)
        settled = (np.abs(self.body - rest) < 1e-3 * self._travel) & (np.abs(self._rate) < 1e-2 * self._travel)
        self.body[settled], self._rate[settled] = rest[settled], 0

    def shown_body(self) -> Array:
        """The springs stiffen toward their stops, which keep the body inside the guard's margin."""
        return self._travel * np.tanh(self.body / self._travel)

    def _road_under(self, pose: Pose) -> Array:
        return np.array(
            [pose.z + pose.climb * self.spec.footprint.wheelbase / 2, math.atan(pose.climb), math.atan(pose.camber)]
        )

    def _lift(self, wheel: WheelSpec, hub: Vector, yaw: float) -> float:
        """How far the hub must rise for the tyre to rest on the highest ground under it."""
        heights, radius = [], wheel.radius
        for share in TYRE_SAMPLES:
            x, y = hub.x + share * radius * math.cos(yaw), hub.y + share * radius * math.sin(yaw)
            if ground := self.terrain.ground(x, y, hub.z + radius / 2, hub.z - 2.5 * radius):
                tilt = math.hypot(1.0, ground.slope_x, ground.slope_y) if share == 0 else math.sqrt(1 - share * share)
                heights.append(ground.z + radius * tilt)
        return max(heights, default=hub.z) - hub.z
