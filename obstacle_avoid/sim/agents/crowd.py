"""Avoid: each agent that is heading for another, or for a hazard, picks the cheapest of a fan of velocities.

Costs are on a scale where giving up the whole wish costs 1.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import eased
from ...maths.vectors import capped, dot, gather, leftward, lengths, normalize, zero_vectors
from ..hazards import Hazard
from . import dodging, encounters
from .dodging import Dodger
from .encounters import Encounters
from .neighbours import Neighbours
from .spots import Spots
from .state import Agents

CHOICE_LAG = 0.12
CHANGE_COST = 0.3  # of departing from the last choice, without which an agent shivers
LEFT_COST = 0.2  # with no habit of keeping right, a symmetric meeting never resolves
WALL_COST, WALL_TIME = 1.5, 0.8
COLLISION_COST = 1.1
KEEP_RIGHT, KEEP_GOING = 0.6, 0.3
IDLE_COST = 0.5
HIT_COST, EARLY_HIT_COST = 0.8, 3.0
COMMITMENT = 0.6  # or it dithers over the side on which to leave a hazard's way

# Degrees off the wish, and a share of the speed.
STRAIGHT = [(0, 1), (0, 0), (0, 0.7), (0, 0.45), (0, 0.2), (180, 0.5), (180, 1)]
EITHER_SIDE = [(9, 1), (20, 1), (34, 1), (52, 1), (85, 1), (25, 0.6), (55, 0.55), (90, 0.4), (130, 0.8)]
CLIMBS = [18, -18, 45, -45, 85, -85]


class Intent(NamedTuple):
    """A row per agent."""

    wish: Array
    bearing: Array  # the direction of the goal, whatever the way to it does at present
    to_stop: Array  # seconds
    stalled: Array


def fan(flying: bool) -> Array:
    """Velocities for a wish of (1, 0, 0). The first is the wish itself."""
    degrees, speeds = np.array(STRAIGHT + [(side * angle, speed) for angle, speed in EITHER_SIDE for side in (-1, 1)]).T
    yaw, pitch = np.radians(degrees), np.radians(CLIMBS if flying else [])
    level = np.column_stack([np.cos(yaw), np.sin(yaw), 0 * yaw]) * speeds[:, None]
    return np.vstack([level, np.column_stack([np.cos(pitch), 0 * pitch, np.sin(pitch)])])


class Crowd:
    def __init__(self, agents: Agents, spots: Spots, neighbours: Neighbours, dodger: Dodger) -> None:
        self.agents, self.spots, self.neighbours, self.dodger = agents, spots, neighbours, dodger
        self._fan = fan(bool(agents.flies.any())).astype("f4")
        self._leftward, self._slowness = self._fan[:, 1], 1 - lengths(self._fan)
        self._chosen, self._detour = zero_vectors(agents.count), zero_vectors(agents.count)

    def choose(self, intent: Intent, hazards: list[Hazard], frame: int) -> None:
        threats = self.dodger.threats(intent.wish, intent.to_stop, hazards, frame)
        met = Encounters(self.agents, self.neighbours, intent.wish, intent.bearing, intent.to_stop, list(threats))
        active, before = met.active, self._chosen
        self._chosen = np.zeros_like(before)
        if not len(active):
            return
        options = self._options(gather(intent.wish, active), active)
        change, before = options - options[:, :1], gather(before, active).astype("f4")
        effort = lengths(change) + CHANGE_COST * lengths(change - before[:, None]) + self._toward_wall(options, active)
        cost = effort / self.agents.pace[active, None] + LEFT_COST * np.maximum(self._leftward, 0)
        cost += self._cost_of_others(met, options, intent)
        for index, near in threats.items():
            row = int(np.searchsorted(active, index))
            cost[row] = self._cost_with_hazards(index, options[row], cost[row], intent.to_stop[index], near, frame)
        self._chosen[active] = change[np.arange(len(active)), cost.argmin(axis=1)]

    def adjusted(self, wish: Array, elapsed: float) -> Array:
        """The wish, eased toward the last choice."""
        agents = self.agents
        self._detour += (self._chosen - self._detour) * eased(elapsed, CHOICE_LAG)
        self._detour *= (lengths(self._detour) >= 2e-3 * agents.pace)[:, None]
        return capped(wish + self._detour, np.maximum(np.maximum(agents.top_speed, agents.pace / 2), lengths(wish)))

    def _options(self, wish: Array, active: Array) -> Array:
        """By agent and option. One that wishes to stand still can still step aside at its own pace."""
        agents, speed = self.agents, lengths(wish)
        ahead = np.where(speed[:, None] > 0, normalize(wish), gather(agents.facing(), active))
        left = normalize(leftward(ahead))
        up = np.cross(ahead, left) * agents.flies[active, None] if agents.flies.any() else 0 * left
        axes = np.stack([ahead.T, left.T, up.T], axis=1) * np.maximum(speed, 0.9 * agents.top_speed[active])
        options = (self._fan @ axes.astype("f4")).T
        options[:, 0] = wish
        return options

    def _toward_wall(self, options: Array, active: Array) -> Array:
        """Only the speed toward a wall that the wish does not have already."""
        allowed = np.maximum(self.spots.side()[active, None], 0) / WALL_TIME
        inward = -dot(options, gather(self.spots.away, active).astype("f4")[:, None]) - allowed
        return WALL_COST * np.maximum(inward - np.maximum(inward[:, :1], 0), 0)

    def _cost_of_others(self, met: Encounters, options: Array, intent: Intent) -> Array:
        stalled, is_standing = intent.stalled[met.active, None], ~intent.wish.any(axis=1)[met.other]
        cost = met.danger(options) * COLLISION_COST / (1 + stalled)  # impatience loosens a jam

        # A queue may wait, but those who meet in the open keep right and keep going, as on a roundabout.
        bearings = gather(intent.bearing, met.me), gather(intent.bearing, met.other)
        is_opposed = (dot(*bearings) < -0.1) & ~is_standing
        openness = np.clip(self.spots.side() / (2 * self.agents.radius), 0, 1)[met.active, None]
        cost += met.with_any(is_opposed) * openness * (KEEP_GOING * self._slowness + KEEP_RIGHT * self._leftward)

        # There is no use in waiting for one who is not going anywhere.
        return cost + met.with_any(is_standing) * np.minimum(stalled, 2) * IDLE_COST * self._slowness

    def _cost_with_hazards(
        self, index: int, options: Array, cost: Array, to_stop: float, near: list[Hazard], frame: int
    ) -> Array:
        pace, durations = self.agents.pace[index], np.full(len(options), dodging.HORIZON)
        durations[0] = min(to_stop, dodging.HORIZON)
        seconds = self.dodger.seconds_to_meet(index, options, durations, near, frame)
        if to_stop < encounters.HORIZON:  # its goal is in the hazard's way, so no direction is better than another
            cost = lengths(options) / pace / 2
        cost = cost + COMMITMENT * lengths(options - self.agents.velocity[index]) / pace
        return cost + np.where(seconds < np.inf, HIT_COST + EARLY_HIT_COST / (seconds + 0.3), 0)
