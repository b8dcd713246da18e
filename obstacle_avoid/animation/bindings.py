"""From a whole Motion to the channels of every object in the shot."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ..maths.arrays import Array
from ..sim.motion import Motion
from ..sim.report import ActorBox
from ..sim.shot import Shot
from .agents import AgentBindings
from .cars import CarBinding
from .channels import ObjectChannels, Owner, Value
from .characters.binding import CharacterBinding
from .transforms import TransformBinding
from .visibility import VisibilityBinding


@dataclass(frozen=True)
class ShotBindings:
    origin: Array  # in world space, the point that the Motion is relative to
    agents: AgentBindings
    cars: list[CarBinding]
    characters: dict[int, CharacterBinding]  # by agent
    visibility: dict[int, list[VisibilityBinding]]  # by actor, in the order of `owners`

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

    def boxes(self, shot: Shot) -> Iterator[ActorBox]:
        """For each actor."""
        for spec, agent in zip(shot.agents, self.agents.bindings):
            (x, y, z), cos, sin = agent.offset[0].tolist(), math.cos(agent.yaw[0]), math.sin(agent.yaw[0])
            centre = [-x * cos - y * sin, x * sin - y * cos, spec.height / 2 - z]
            yield ActorBox("agent", [2 * spec.radius, 2 * spec.radius, spec.height], centre)
        for car in self.cars:
            size = car.footprint
            centre = ((size.middle, 0, size.height / 2) - car.in_car[:3, 3]).tolist()
            yield ActorBox("car", [size.length, 2 * size.half_width, size.height], centre)

    def all_channels(self, shot: Shot, motion: Motion) -> Iterator[ObjectChannels]:
        """One for each object, over the whole shot."""
        frames = slice(None)
        for index, own in self.agents.all_channels(motion.agents, self.origin):
            bones = [self.characters[index].all_channels(shot, motion, index)] if index in self.characters else []
            yield from by_owner([*bones, *self._hiding(motion, index, frames), own])
        for index, (binding, driven) in enumerate(zip(self.cars, motion.cars), len(self.agents.bindings)):
            yield from by_owner(
                [*self._hiding(motion, index, frames), *binding.all_channels(driven, self.origin, frames)]
            )

    def values_on(self, motion: Motion, frame: int) -> Iterator[Value]:
        """The value of every channel on one frame."""
        frames = slice(frame, frame + 1)
        yield from self.agents.values_on(motion.agents, self.origin, frame)
        for binding, driven in zip(self.cars, motion.cars):
            for own in binding.all_channels(driven, self.origin, frames):
                yield from own.first_values()
        for index, character in self.characters.items():
            yield from character.channels_on(motion, index, frame).first_values()
        for index in self.visibility:
            for own in self._hiding(motion, index, frames):
                yield from own.first_values()

    def _hiding(self, motion: Motion, index: int, frames: slice) -> Iterator[ObjectChannels]:
        for own in self.visibility.get(index, ()):
            yield own.object_channels(motion.directions.is_absent[:, index], frames)


def by_owner(parts: list[ObjectChannels]) -> list[ObjectChannels]:
    if len(parts) == 1:
        return parts
    merged: dict[Owner, ObjectChannels] = {}
    for part in parts:
        before = merged.get(part.owner)  # only a character has strips, and it comes first
        merged[part.owner] = before._replace(channels=part.channels + before.channels) if before else part
    return list(merged.values())
