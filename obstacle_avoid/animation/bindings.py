"""From a whole Motion to the channels of every object in the shot."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ..maths.arrays import Array
from ..sim.motion import Motion
from .agents import AgentBindings
from .cars import CarBinding
from .channels import ObjectChannels, Owner, Value
from .clips import WalkBinding
from .transforms import TransformBinding


@dataclass(frozen=True)
class ShotBindings:
    origin: Array  # in world space, the point that the Motion is relative to
    agents: AgentBindings
    cars: list[CarBinding]
    walks: dict[int, WalkBinding]  # by agent

    @property
    def owners(self) -> list[Owner]:
        """The agents, and then the cars."""
        return [agent.transform.owner for agent in self.agents.bindings] + [car.transform.owner for car in self.cars]

    def poses(self, motion: Motion, frames: Array) -> Iterator[tuple[TransformBinding, Array, Array, float]]:
        """For each actor: its origins and its turns in world space, and the tolerance of key reduction."""
        for agent, origins, turns in zip(self.agents.bindings, *self.agents.poses(motion.agents, self.origin, frames)):
            yield agent.transform, origins, turns, agent.tolerance
        for car, driven in zip(self.cars, motion.cars):
            yield car.transform, *car.pose(driven, self.origin, frames), car.tolerance

    def all_channels(self, motion: Motion) -> Iterator[ObjectChannels]:
        """One for each object, over the whole shot."""
        frames = slice(None)
        for index, own in self.agents.all_channels(motion.agents, self.origin):
            walk = self.walks[index].object_channels(motion.agents, index, frames) if index in self.walks else None
            if walk and walk.owner == own.owner:
                own.channels.extend(walk.channels)
            elif walk:
                yield walk
            yield own
        for binding, driven in zip(self.cars, motion.cars):
            yield binding.object_channels(driven, self.origin, frames)

    def values_on(self, motion: Motion, frame: int) -> Iterator[Value]:
        """The value of every channel on one frame."""
        frames = slice(frame, frame + 1)
        yield from self.agents.values_on(motion.agents, self.origin, frame)
        for index, walk in self.walks.items():
            yield from walk.object_channels(motion.agents, index, frames).first_values()
        for binding, driven in zip(self.cars, motion.cars):
            yield from binding.object_channels(driven, self.origin, frames).first_values()
