"""The ground under a character, in the floor's own space: that in which whatever carries it stands still."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np

from ...collision.clearance import FOOT
from ...collision.joined import joined
from ...collision.support import Support
from ...collision.terrain import GroundHit
from ...maths.arrays import Array
from ...maths.series import widened
from ...maths.transforms import carried, transformed, turn_of
from ...sim.shot import AgentSpec, Shot

LEVEL_GRADIENT = 0.05  # under which a face may be a tread


class Ground:
    def __init__(self, shot: Shot, spec: AgentSpec, feet: Array, yaw: Array) -> None:
        """`feet` and `yaw` are the agent's, by frame. Those of this object are in the floor's space."""
        self._shot, self._spec, self._still, self._world_feet = shot, spec, shot.scenery.terrain(spec.max_slope), feet
        self._supports: dict[int, Support] = {}
        self.feet, self.yaw, self.step_height = feet, yaw, spec.step_height
        self._to_world = self._carrying() if spec.grounded and (shot.movers or shot.scenery.pavings.top_speed) else None
        if self._to_world is not None:
            self.feet = carried(np.linalg.inv(self._to_world), feet[:, None])[:, 0]
            self.yaw = yaw - np.unwrap([*map(turn_of, self._to_world)])

    def under(self, frame: int, x: float, y: float, reach: float) -> GroundHit | None:
        """The highest floor within `reach` of the agent's own height on a frame."""
        z, support = self.feet.item(frame, 2), self._support(frame if self._shot.movers else 0)
        if self._to_world is None:
            return support.ground(x, y, z + reach, z - 2 * reach)
        move = self._to_world[frame]
        world_x, world_y, world_z = transformed(move, np.array([x, y, z])).tolist()
        if (hit := support.ground(world_x, world_y, world_z + reach, world_z - 2 * reach)) is None:
            return None
        normal = np.array([-hit.slope_x, -hit.slope_y, 1]) @ move[:3, :3]
        return GroundHit(x, y, z + hit.z - world_z, *(-normal[:2] / normal[2]).tolist())

    def risers(self, least: float) -> Array:
        """The frames on which the agent passes over a step of at least some height, up or down."""
        heights = self.feet[:, 2].copy()
        for frame in np.flatnonzero(widened(np.diff(heights, prepend=heights[0]) != 0, 1)).tolist():
            if hit := self.under(frame, self.feet.item(frame, 0), self.feet.item(frame, 1), self.step_height):
                heights[frame] = hit.z if math.hypot(hit.slope_x, hit.slope_y) < LEVEL_GRADIENT else np.nan
        return np.flatnonzero(np.abs(np.diff(heights)) > least) + 0.5

    def _support(self, frame: int) -> Support:
        if frame not in self._supports:
            spec, feet = self._spec, self._world_feet[frame]
            floors = self._shot.movers.floors_near(frame, feet, spec.height, spec.radius, spec.max_slope)
            self._supports[frame] = Support(joined(self._still, (), floors), FOOT * spec.radius, spec.step_height)
        return self._supports[frame]

    def _carrying(self) -> Array:
        """By frame, all the moves of the decks, lifts and walkways that it has stood on."""
        shot, spec, feet, found = self._shot, self._spec, self._world_feet, [np.eye(4)]
        is_paved = shot.scenery.pavings.may_carry(feet, np.array(spec.radius))
        for frame, (here, there) in enumerate(pairwise(feet)):
            floor = shot.movers.floor_under(frame, here, self._still, spec.radius)
            move = floor.carries(frame, frame + 1) if floor else np.eye(4)
            if is_paved[frame] and any(
                shot.scenery.pavings.velocity_at(self._still.footing, tuple(here.tolist()), spec.step_height)
            ):
                move[:3, 3] = there - here  # a walker stands still on a walkway
            found.append(move @ found[-1])
        return np.array(found)
