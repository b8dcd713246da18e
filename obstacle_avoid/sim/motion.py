"""What a simulation leaves behind: a row per frame for every actor, and how each fared."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..maths.arrays import Array
from .shot import Shot


class AgentMotion:
    """Indexed by frame, then agent."""

    def __init__(self, frames: int, count: int) -> None:
        self.position = np.zeros((frames, 3, count)).swapaxes(1, 2)  # each frame is column-major, as the agents are
        self.yaw = np.zeros((frames, count))
        self.bank = np.zeros((frames, count), "f4")
        self.speed = np.zeros((frames, count), "f4")


class CarMotion:
    """Indexed by frame."""

    def __init__(self, frames: int, wheels: int) -> None:
        self.matrix = np.zeros((frames, 4, 4))  # the rear axle's frame: x ahead, y left, on the ground
        self.yaw = np.zeros(frames)
        self.speed = np.zeros(frames)  # negative in reverse
        self.steer = np.zeros(frames)
        self.braking = np.zeros(frames)
        self.body = np.zeros((frames, 3))  # heave, pitch (nose up) and roll (left side up), against `matrix`
        self.wheels = np.zeros((frames, wheels, 3))  # lift, steering angle and spin
        self.sensors = np.full((frames, 5), np.nan)  # the distance to each hit, from left to right

    @property
    def position(self) -> Array:
        return self.matrix[:, :3, 3]


class Motion:
    def __init__(self, shot: Shot) -> None:
        self.agents = AgentMotion(shot.frame_count, len(shot.agents))
        self.cars = [CarMotion(shot.frame_count, len(car.wheels)) for car in shot.cars]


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
