"""Avoid: each agent that is heading for another, or for a hazard, picks the best of a fan of velocities."""

from __future__ import annotations

import numpy as np

from ...collision.scenery import Array
from ..easing import eased
from ..hazards import Hazard
from ..polyline import dots, norms, units
from .dodging import HORIZON as HAZARD_HORIZON
from .dodging import Dodger
from .guard import Guard
from .neighbours import offsets, pairs_within
from .state import Agents

HORIZON = 2.5  # seconds
BERTH = 1.22  # of the sum of two radii, that agents like to keep
MAX_NEIGHBOURS = 7
REGROUP_EVERY = 4  # thoughts between searches for neighbours
CHOICE_LAG = 0.12
# What a velocity costs, against 1 for giving up the whole wish.
COLLISION_COST, HAZARD_COST, CHANGE_COST, WALL_COST = 1.1, 3.0, 0.3, 1.5
LEFT_COST = 0.2  # with no habit of keeping right, a symmetric meeting never resolves
COMMITMENT = 0.6  # or it dithers over the side on which to leave a hazard's way
IDLE_COST = 0.5
KEEP_RIGHT, KEEP_GOING = 0.6, 0.3
RECIPROCITY = 1.4  # how much more a change is expected to achieve when the other dodges too
WALL_TIME = 0.8


def fan(flying: bool) -> Array:
    """Velocities for a wish of (1, 0, 0). The first is the wish itself, and the second is standing still."""
    turns = [(0, 1), (0, 0), (0, 0.7), (0, 0.45), (0, 0.2), (180, 0.5), (180, 1)]
    turns += [
        (side * angle, speed)
        for angle, speed in ((9, 1), (20, 1), (34, 1), (52, 1), (85, 1), (25, 0.6), (55, 0.55), (90, 0.4), (130, 0.8))
        for side in (-1, 1)
    ]
    level = [speed * np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle)), 0]) for angle, speed in turns]
    climbs = [(np.cos(pitch), 0, np.sin(pitch)) for pitch in np.radians([18, -18, 45, -45, 85, -85])]
    return np.array(level + climbs if flying else level)


class Crowd:
    def __init__(self, agents: Agents, guard: Guard, dodger: Dodger, period: int) -> None:
        self.agents, self.guard, self.dodger, self._period = agents, guard, dodger, period
        self._fan = fan(bool(agents.flies.any()))
        self._priority = agents.column("priority")
        self._thoughts = 0
        self._pairs = self.close = np.zeros(0, int), np.zeros(0, int)
        self._chosen, self.detour = np.zeros((agents.count, 3)), np.zeros((agents.count, 3))

    def survey(self) -> None:
        """Find the pairs that may touch before the next thought."""
        agents = self.agents
        if agents.count < 2:
            return
        if self._thoughts % REGROUP_EVERY == 0:
            seconds = max(0.8 * HORIZON, 1.1 * REGROUP_EVERY * self._period * agents.dt)
            self._pairs = pairs_within(agents.position, 2 * agents.radius + seconds * agents.pace)
        self._thoughts += 1
        first, second = self._pairs
        self._offset = offsets(agents, agents.position, first, second)
        self._distance = norms(self._offset)
        reach = 1.9 * agents.radius + 1.1 * self._period * agents.dt * agents.pace
        is_close = self._distance < reach[first] + reach[second]
        self.close = first[is_close], second[is_close]

    def choose(
        self, wish: Array, bearing: Array, remaining: Array, stalled: Array, hazards: list[Hazard], frame: int
    ) -> None:
        """`bearing` is the direction of each goal, whatever the way to it does at present."""
        agents = self.agents
        speed = norms(wish)
        to_stop = remaining / np.maximum(speed, 1e-30)
        horizon = np.minimum(HORIZON, to_stop + 0.3)
        durations = np.full((agents.count if hazards else 0, len(self._fan)), HAZARD_HORIZON)
        durations[:, 0] = np.minimum(to_stop, HAZARD_HORIZON)[: len(durations)]
        threats = {
            index: near
            for index, near in self.dodger.near(hazards, frame).items()
            if self.dodger.seconds_to_meet(index, wish[index, None], durations[index, :1], near, frame)[0]
            < HAZARD_HORIZON
        }
        is_active = np.zeros(agents.count, bool)
        is_active[list(threats)] = True
        me, other, offset = self._encounters(wish, speed, horizon, is_active)
        active = np.flatnonzero(is_active)
        before, self._chosen = self._chosen, np.zeros_like(wish)
        if not len(active):
            return

        pace, options = agents.pace[active, None], self._options(wish[active], speed[active], active)
        change = options - wish[active, None]
        cost = (norms(change) + CHANGE_COST * norms(change - before[active, None])) / pace + LEFT_COST * np.maximum(
            self._fan[:, 1], 0
        )
        inward = (
            -dots(options, self.guard.away[active, None])
            - (np.maximum(self.guard.side()[active], 0) / WALL_TIME)[:, None]
        )
        cost += WALL_COST * np.maximum(inward - np.maximum(inward[:, :1], 0), 0) / pace
        row = np.cumsum(is_active) - 1
        if len(me):
            starts = np.flatnonzero(np.diff(me, prepend=-1))
            danger = np.maximum.reduceat(self._danger(me, other, offset, options[row[me]], horizon), starts)
            cost[row[me[starts]]] += danger * (
                COLLISION_COST / (1 + stalled[me[starts], None])
            )  # impatience loosens a jam
            # A queue may wait, but those who meet in the open keep right and keep going, as on a roundabout.
            meets = np.logical_or.reduceat((dots(bearing[me], bearing[other]) < -0.1) & (speed[other] > 0), starts)
            in_the_open = np.clip(self.guard.side()[me[starts]] / (2 * agents.radius[me[starts]]), 0, 1)
            habit = KEEP_GOING * (1 - norms(self._fan)) + KEEP_RIGHT * self._fan[:, 1]
            cost[row[me[starts]]] += (meets * in_the_open)[:, None] * habit
            # There is no use in waiting for one who is not going anywhere.
            in_vain = np.logical_or.reduceat(speed[other] == 0, starts) * np.minimum(stalled[me[starts]], 2)
            cost[row[me[starts]]] += IDLE_COST * in_vain[:, None] * (1 - norms(self._fan))
        for index, near in threats.items():
            seconds = self.dodger.seconds_to_meet(index, options[row[index]], durations[index], near, frame)
            if to_stop[index] < HORIZON:  # its goal is in the hazard's way, so no direction is better than another
                cost[row[index]] = norms(options[row[index]]) / agents.pace[index] / 2
            cost[row[index]] += COMMITMENT * norms(options[row[index]] - agents.velocity[index]) / agents.pace[index]
            cost[row[index]] += np.where(seconds < np.inf, 0.8 + HAZARD_COST / (seconds + 0.3), 0)
        self._chosen[active] = change[np.arange(len(active)), cost.argmin(axis=1)]

    def adjusted(self, wish: Array) -> Array:
        agents = self.agents
        self.detour += (self._chosen - self.detour) * eased(agents.dt, CHOICE_LAG)
        self.detour[norms(self.detour) < 2e-3 * agents.pace] = 0
        result = wish + self.detour
        limit = np.maximum(np.maximum(agents.top_speed, agents.pace / 2), norms(wish))
        return result * np.minimum(1, limit / np.maximum(norms(result), 1e-30))[:, None]

    def _options(self, wish: Array, speed: Array, active: Array) -> Array:
        """By agent and option. One that wishes to stand still can still step aside at its own pace."""
        agents = self.agents
        facing = np.column_stack([np.cos(agents.yaw[active]), np.sin(agents.yaw[active]), 0 * speed])
        ahead = np.where(speed[:, None] > 0, units(wish), facing)
        left = units(ahead[:, [1, 0, 2]] * (-1, 1, 0))
        up = np.cross(ahead, left) * agents.flies[active, None]
        options = (
            self._fan
            @ np.stack([ahead, left, up], axis=1)
            * np.maximum(speed, agents.top_speed[active] * 0.9)[:, None, None]
        )
        options[:, 0] = wish
        return options

    def _encounters(self, wish: Array, speed: Array, horizon: Array, is_active: Array) -> tuple[Array, Array, Array]:
        """Mark the agents whose wish leads into another, and list the nearest others of all that are marked."""
        agents, (first, second) = self.agents, self._pairs
        if not len(first):
            return first, second, np.zeros((0, 3))
        me, other = np.concatenate([first, second]), np.concatenate([second, first])
        offset, distance = np.concatenate([self._offset, -self._offset]), np.tile(self._distance, 2)
        span = (agents.radius[me] + agents.radius[other]) * BERTH
        own = wish.take(me, axis=0)
        closing = own - agents.velocity.take(other, axis=0)
        toward, square = dots(offset, closing), dots(closing, closing)
        # Those behind are left to look after themselves, or a queue would push its head about.
        heeds = (dots(offset, own) > -0.2 * distance * speed[me]) & (self._priority[me] <= self._priority[other])
        heeds |= (self._priority[me] < self._priority[other]) | ((distance < 1.5 * span) & (dots(offset, own) > 0))
        moment = np.minimum(np.maximum(toward, 0) / np.maximum(square, 1e-30), horizon[me])
        miss = distance**2 - 2 * moment * toward + moment**2 * square
        is_threat = heeds & (toward > 0) & (miss < span**2) & (speed[me] > 0)
        is_active[me[is_threat]] = True

        listed = np.flatnonzero(
            is_active[me] & heeds & (np.abs(offset[:, 2]) < span + agents.flies[me] * speed[me] * HORIZON)
        )
        urgency = distance[listed] * np.where(is_threat[listed], 0.5, 1)
        listed = listed[np.argsort(me[listed] + urgency / (urgency.max(initial=0) * 1.01 + 1e-30), kind="stable")]
        listed = listed[np.arange(len(listed)) - np.searchsorted(me[listed], me[listed]) < MAX_NEIGHBOURS]
        return me[listed], other[listed], offset[listed]

    def _danger(self, me: Array, other: Array, offset: Array, options: Array, horizon: Array) -> Array:
        """By pair and option: the inverse of the time to collision, and nothing beyond the horizon."""
        agents = self.agents
        mine, theirs = agents.velocity[me], agents.velocity[other]
        # An equal that is under way will take its share of the avoiding.
        gain = np.where((self._priority[me] == self._priority[other]) & theirs.any(axis=1), RECIPROCITY, 1.0)[:, None]
        closing = options * gain[:, None] + (mine * (1 - gain) - theirs)[:, None]
        toward, square = (closing @ offset[:, :, None])[:, :, 0], dots(closing, closing)
        span = (agents.radius[me] + agents.radius[other]) * BERTH
        excess = np.maximum(dots(offset, offset) - span**2, 0)[:, None]
        root = toward**2 - square * excess
        # The gap is never taken as less than a hand's width, so that nudging costs less than barging.
        inverse = (toward + np.sqrt(np.maximum(root, 0))) / (excess + 0.5 * span[:, None] ** 2)
        limit = 1 / (horizon[me, None] + 0.3)
        return np.where((toward > 0) & (root > 0) & (inverse > limit), inverse - 0.6 * limit, 0)
