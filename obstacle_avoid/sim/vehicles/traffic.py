"""What moves round a vehicle, sorted into what it drives round and what it waits for."""

from __future__ import annotations

from typing import NamedTuple

from ...collision.chassis import Pose
from ...collision.dynamic import DynamicObstacle, touched_by_car
from .sensors import Ray, SensorHit
from .vehicle import Vehicle


class Traffic(NamedTuple):
    """On one frame."""

    vehicle: Vehicle
    frame: int
    to_pass: list[DynamicObstacle]  # what is parked, comes head-on, or waits for this car in a gridlock
    to_wait_for: list[DynamicObstacle]

    @classmethod
    def of(cls, vehicle: Vehicle, obstacles: list[DynamicObstacle], passing: frozenset[str], frame: int) -> Traffic:
        to_pass = [
            obstacle
            for obstacle in obstacles
            if obstacle.key in passing or obstacle.stays_put(frame, vehicle.settled_speed)
        ]
        return cls(vehicle, frame, to_pass, [obstacle for obstacle in obstacles if obstacle not in to_pass])

    @property
    def parked(self) -> list[DynamicObstacle]:
        return [obstacle for obstacle in self.to_pass if obstacle.stays_put(self.frame, self.vehicle.settled_speed)]

    def is_in_the_way(self, pose: Pose, margin: float, seconds: float = 0.0) -> bool:
        """Whether something that must be driven round will be at a pose."""
        frame = self.frame + round(seconds * self.vehicle.fps)
        return any(touched_by_car(obstacle, frame, self.vehicle.chassis, pose, margin) for obstacle in self.to_pass)

    def is_occupied(self, pose: Pose, margin: float) -> bool:
        return self.vehicle.chassis.touches(pose, margin) or self.is_in_the_way(pose, margin)

    def touching(self, pose: Pose, margin: float, obstacles: list[DynamicObstacle] | None = None) -> str | None:
        """The name of what it touches on the next frame, of all the obstacles or of some."""
        obstacles = [*self.to_pass, *self.to_wait_for] if obstacles is None else obstacles
        names = (touched_by_car(obstacle, self.frame + 1, self.vehicle.chassis, pose, margin) for obstacle in obstacles)
        return next(filter(None, names), None)

    def hits_to_pass(self, rays: list[Ray]) -> list[SensorHit | None]:
        """The hits that are steered round. The rest are braked for."""
        names = {None, *(obstacle.key for obstacle in self.to_pass)}
        return [ray.hit if ray.hit and ray.hit.obstacle in names else None for ray in rays]
