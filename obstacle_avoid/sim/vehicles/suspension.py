"""Ground: wheels that steer, roll and follow the road, and a body that rides on springs."""

from __future__ import annotations

import math

import numpy as np
from mathutils import Vector

from ...collision.chassis import Pose
from ...collision.terrain import Terrain
from ...maths.easing import clamp
from ..shot import CarSpec, SpringSpec, WheelSpec

TYRE_SAMPLES = (0.0, -0.3, 0.3, -0.6, 0.6, -0.85, 0.85)  # radii ahead of the hub, so that a kerb is rolled over
LEAN_PER_G = math.radians(5)
MAX_SWAY = 0.7  # of the guard's margin, by which the roof may move
SPRING_STEP = 1 / 120


class Spring:
    """One of the body's three ways to move against the wheels."""

    def __init__(self, spec: SpringSpec, travel: float, road: float) -> None:
        self._spec, self._travel, self._road = spec, travel, road
        self._offset = self._rate = 0.0
        self._road_rate: float | None = None

    @property
    def shown(self) -> float:
        """It stiffens toward its stops, which keep the body inside the guard's margin."""
        return self._travel * math.tanh(self._offset / self._travel)

    def advance(self, road: float, rest: float, dt: float) -> None:
        road_rate, travel = (road - self._road) / dt, self._travel
        offset, rate = self._offset, self._rate - (0.0 if self._road_rate is None else road_rate - self._road_rate)
        stiffness, count = math.tau * self._spec.frequency, math.ceil(dt / SPRING_STEP)
        for _ in range(count):
            rate += stiffness**2 * (rest - offset) * dt / count
            rate /= 1 + 2 * self._spec.damping * stiffness * dt / count
            offset += rate * dt / count
        if abs(offset) > 2 * travel:
            offset, rate = clamp(offset, -2 * travel, 2 * travel), 0.0
        if abs(offset - rest) < 1e-3 * travel and abs(rate) < 1e-2 * travel:
            offset, rate = rest, 0.0
        self._offset, self._rate, self._road, self._road_rate = offset, rate, road, road_rate


class Suspension:
    def __init__(self, terrain: Terrain, spec: CarSpec, pose: Pose, margin: float, gravity: float) -> None:
        self.terrain, self.spec, self.gravity = terrain, spec, gravity
        size = spec.footprint
        sway = MAX_SWAY * margin / size.height
        travels = min(0.3 * size.step_height, 0.03 * size.height), sway / 2, sway
        self._springs = [Spring(spec.springs, *own) for own in zip(travels, self._road_under(pose))]
        self.wheels = np.zeros((len(spec.wheels), 3))  # lift, steering angle, spin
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
        lean = self.spec.springs.lean * LEAN_PER_G / self.gravity
        for spring, road, rest in zip(
            self._springs, self._road_under(pose), (0.0, lean * forward / 2, lean * leftward)
        ):
            spring.advance(road, rest, dt)

    def shown_body(self) -> list[float]:
        """Heave, pitch and roll against the wheels."""
        return [spring.shown for spring in self._springs]

    def _road_under(self, pose: Pose) -> tuple[float, float, float]:
        return pose.z + pose.climb * self.spec.footprint.wheelbase / 2, math.atan(pose.climb), math.atan(pose.camber)

    def _lift(self, wheel: WheelSpec, hub: Vector, yaw: float) -> float:
        """How far the hub must rise for the tyre to rest on the highest ground under it."""
        heights, radius = [], wheel.radius
        for share in TYRE_SAMPLES:
            x, y = hub.x + share * radius * math.cos(yaw), hub.y + share * radius * math.sin(yaw)
            if ground := self.terrain.ground(x, y, hub.z + radius / 2, hub.z - 2.5 * radius):
                tilt = math.hypot(1.0, ground.slope_x, ground.slope_y) if share == 0 else math.sqrt(1 - share * share)
                heights.append(ground.z + radius * tilt)
        return max(heights, default=hub.z) - hub.z
