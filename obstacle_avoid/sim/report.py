"""What a bake reports of each actor, and of the whole."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..version import VERSION


class ActorBox(NamedTuple):
    """Round an agent's capsule, or a car without its trailers. The fields are those of an Outcome."""

    kind: str | None = None
    size: list[float] | None = None
    box_centre: list[float] | None = None


@dataclass(frozen=True)
class Outcome:
    """How one actor fared. Frames are scene frames."""

    status: str  # arrived, moving, waiting, blocked or unreachable
    arrival_frame: int | None
    stuck_frame: int | None
    distance: float
    least_clearance: float | None  # None if nothing came near
    trouble_frames: list[int]  # where it stalled for a while
    contact_frame: int | None = None
    contact_object: str | None = None
    blocker: str | None = None
    exit_frame: int | None = None
    stops: list[dict[str, Any]] = field(default_factory=list)  # in the order of the visits
    # An older bake has none of these.
    kind: str | None = None  # agent or car
    size: list[float] | None = None  # of its box: length, width and height
    box_centre: list[float] | None = None  # from the object's origin: ahead, to the left and up


@dataclass(frozen=True)
class Report:
    frame_start: int
    frame_end: int
    agents: dict[str, Outcome]
    warnings: list[str]
    seed: int
    fps: float
    metre: float  # in scene units

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "seed": self.seed,
            "fps": self.fps,
            "metres_per_unit": 1 / self.metre,
            "frame_start": self.frame_start,
            "frame_end": self.frame_end,
            "agents": {name: dict(vars(outcome)) for name, outcome in self.agents.items()},
            "warnings": list(self.warnings),
        }

    def summary(self) -> str:
        counts = Counter(outcome.status for outcome in self.agents.values())
        return ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
