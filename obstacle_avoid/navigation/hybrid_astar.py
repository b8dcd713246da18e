"""Hybrid A*: a search over short arcs, forward and in reverse, so that every way it finds can be driven."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from ..collision.chassis import Footprint, Pose
from ..maths.arrays import Array
from ..maths.polylines import resampled, stations
from ..maths.vectors import direction
from . import dubins
from .dubins import Arc
from .pauses import Pausable, pausable
from .pose_validator import PoseValidator

MOVES = [(1, 0.0), (1, 0.35), (1, -0.35), (1, 1.0), (1, -1.0), (-1, 0.0), (-1, 1.0), (-1, -1.0)]  # gear, share of lock

Stretch = tuple[int, Array]  # a gear, and the points driven in it


class PoseGoal(NamedTuple):
    """For the rear axle if there is a yaw, and otherwise for the car's middle."""

    point: Array
    yaw: float | None = None
    is_parking: bool = False  # it may be backed into, and should be entered straight

    def middle(self, size: Footprint) -> Array:
        if self.yaw is None:
            return self.point
        return self.point + size.middle * direction(self.yaw)


class Manoeuvre(NamedTuple):
    stretches: list[Stretch]
    end: Pose
    is_complete: bool


class State(NamedTuple):
    pose: Pose
    gear: int
    curvature: float
    cost: float
    is_pinched: bool  # closer to something than a plan should go, as it was at the start
    trail: tuple[Pose, ...]  # since the state before
    before: State | None


class HybridAStar:
    def __init__(self, validator: PoseValidator, goal: PoseGoal, guide: Array) -> None:
        """`guide` is a route for a body that can turn on the spot. It makes the estimate aware of walls."""
        self.validator, self.goal = validator, goal
        self.unit, self.middle = validator.wheelbase, validator.limits.footprint.middle
        self.params = validator.limits.params.hybrid_astar
        self._guide = resampled(guide, self.unit / 2)
        along = stations(self._guide)
        self._left = (along[-1] - along).tolist()
        length, curvature = self.params.arc_length * self.unit, self.params.lock_share / validator.radius
        gears = (1, -1) if validator.limits.can_reverse else (1,)
        self._moves = [(gear * length, share * curvature) for gear, share in MOVES if gear in gears]
        self._tested = 0  # poses so far

    @pausable
    def run(self, start: Pose, gear: int, nodes_without_gain: int, near_enough: float = 0.0) -> Pausable[Manoeuvre]:
        """Once it has come `near_enough` to the goal, it gives up sooner."""
        validator, unit = self.validator, self.unit
        first = State(start, gear, 0.0, 0.0, validator.is_occupied(start, validator.margin), (start,), None)
        queue, seen, pushed, next_shot = [(0.0, 0, False, first)], set(), 0, 0
        nearest, least, finish, left = first, math.inf, math.inf, nodes_without_gain
        while queue and left:
            yield
            _, _, is_done, state = heapq.heappop(queue)
            if is_done:
                return unwound(state, True)
            cell = self._cell_of(state)
            if cell in seen:
                continue
            seen.add(cell)
            way, to_turn, is_in_sight = self._estimate(state.pose)
            left -= 1
            if way + to_turn < least - 0.1 * unit:
                if way < near_enough:
                    nodes_without_gain = min(nodes_without_gain, self.params.nodes_to_get_near)
                nearest, least, left = state, way + to_turn, nodes_without_gain
            found = [(after, False) for move in self._moves if (after := self._driven(state, [move]))]
            is_shot_due = len(seen) % self.params.nodes_per_shot == 1 and len(seen) >= next_shot
            if is_in_sight and (is_shot_due or (way < 3 * unit and not self.goal.is_parking)):
                tested, shot = self._tested, self._shot(state, finish)
                # Long shots are taken seldom, or the work would grow with the square of the distance.
                next_shot = len(seen) + (self._tested - tested) // self.params.shot_poses_per_node
                if shot:
                    finish, nodes_without_gain = shot.cost, self.params.nodes_after_solution
                    left = min(left, nodes_without_gain)
                    found.append((shot, True))
            for after, is_done in found:
                pushed += 1
                to_come = 0.0 if is_done else self.params.heuristic_weight * sum(self._estimate(after.pose)[:2])
                heapq.heappush(queue, (after.cost + to_come, pushed, is_done, after))
        done = min((entry for entry in queue if entry[2]), default=None)
        return unwound(done[3], True) if done else unwound(nearest, False)

    def _cell_of(self, state: State) -> tuple[int, ...]:
        """States in one cell count as the same."""
        (x, y, z, yaw), size = state.pose[:4], self.unit * self.params.cell
        heading = round(yaw / math.tau * self.params.headings) % self.params.headings
        trailers = (round(trailer.yaw / math.tau * self.params.trailer_headings) for trailer in state.pose.trailers)
        return round(x / size), round(y / size), round(z / self.unit), heading, state.gear, *trailers

    def _estimate(self, pose: Pose) -> tuple[float, float, bool]:
        """The way that is left, the cost of turning to face along it, and whether it is straight."""
        x, y = pose.ahead(self.middle)
        offsets = self._guide - (x, y, pose.z)
        squares = np.einsum("ij,ij->i", offsets, offsets)
        index = int(squares.argmin())
        ahead = min(index + 4, len(offsets) - 1)
        (dx, dy, _), (end_x, end_y, _) = offsets[ahead].tolist(), offsets[-1].tolist()
        way = math.hypot(dx, dy) + self._left[ahead]
        is_near = way < 2 * self.unit
        facing = self.goal.yaw if is_near else math.atan2(dy, dx)
        turn = 0.0 if facing is None else abs(math.remainder(facing - pose.yaw, math.tau))
        return (
            way,
            self.validator.radius * turn**2 * self.params.turn_estimate,
            way < 1.05 * math.hypot(end_x, end_y) + self.unit,
        )

    def _shot(self, state: State, to_beat: float) -> State | None:
        """Try to finish in one go."""
        options = sorted(self._endings(state.pose), key=lambda ending: self._price(state, ending))
        for ending in options[: self.params.endings_per_shot]:
            if state.cost + self._price(state, ending) < to_beat and self._may_end(state, ending):
                end = self._driven(state, ending)
                if (
                    end
                    and end.cost < to_beat
                    and abs(end.pose.z - self._guide[-1, 2]) < self.validator.limits.footprint.height
                ):
                    return end
        return None

    def has_room_at_goal(self, start: Pose) -> bool:
        """In any heading, unless the goal has its own."""
        yaws, margin = np.linspace(0, math.tau, self.params.headings, endpoint=False).tolist(), self.validator.margin
        return self.goal.yaw is not None or any(self._may_fit_at_goal(start, yaw, margin) for yaw in yaws)

    def _may_end(self, state: State, ending: list[Arc]) -> bool:
        """The last pose is tested first, since beside an obstacle it is the one at which most endings fail."""
        yaw = state.pose.yaw + sum(length * curvature for length, curvature in ending)
        margin = self.validator.least_margin if state.is_pinched else self.validator.margin
        return self._may_fit_at_goal(state.pose, yaw, margin)

    def _may_fit_at_goal(self, start: Pose, yaw: float, margin: float) -> bool:
        """Trailers are left out, and so are risers between the wheels. Both depend on the way that it comes."""
        chassis, (goal_x, goal_y, z) = self.validator.chassis, self._guide[-1].tolist()
        x, y, _ = (self.goal.point - self.middle * (self.goal.yaw is None) * direction(yaw)).tolist()
        pose: Pose | None = Pose(x, y, start.z, yaw)
        if start.feet:
            ground = chassis.support.ground(goal_x, goal_y, z + chassis.support.step, z - chassis.support.step)
            pose = ground and chassis.move(Pose(goal_x, goal_y, z, yaw, feet=(ground,) * len(start.feet)), x, y, yaw)
        if pose is None:  # on broken ground, it is enough that no wheel is over a ledge
            return bool(chassis.stand(Pose(x, y, z, yaw)).feet)
        return not self.validator.is_occupied(pose, margin)

    def _endings(self, pose: Pose) -> Iterator[list[Arc]]:
        point, yaw, is_parking = self.goal
        here, there = complex(pose.x, pose.y), complex(*point[:2])
        for radius in (3 * self.validator.radius, self.validator.radius / self.params.lock_share):
            if yaw is None:
                yield from dubins.to_point(here, pose.yaw, there, radius, self.middle)
            elif not (is_parking and self.validator.limits.can_reverse):
                yield from dubins.to_pose(here, pose.yaw, there, yaw, radius)
            else:
                for gate, way_in in self._ways_in:
                    yield from (
                        way + way_in
                        for way in dubins.to_pose(here, pose.yaw, complex(gate.x, gate.y), gate.yaw, radius)
                    )

    @cached_property
    def _ways_in(self) -> list[tuple[Pose, list[Arc]]]:
        """The last moves into a parking space, each with the pose where it starts. They are found by driving out."""
        (x, y, _), yaw, _ = self.goal
        validator, found = self.validator, []
        pose = validator.chassis.stand(Pose(x, y, self._guide[-1, 2], yaw or 0.0))
        parked = State(pose, 1, 0.0, 0.0, False, (), None)
        length, radius = validator.limits.footprint.length, validator.radius / self.params.lock_share
        turns = [
            [],
            *([(angle, side)] for angle in (0.8, 1.57) for side in (1, -1)),
            *([(0.75, side), (0.75, -side)] for side in (1, -1)),
        ]
        for gear, turn in product((1, -1), turns):
            for straight in (-0.3, 0.1, 0.35, 0.65, 1.0) if turn else (1.0, 0.35):
                way_out = [
                    (gear * straight * length, 0.0),
                    *((gear * angle * radius, side / radius) for angle, side in turn),
                ]
                if gate := self._driven(parked, way_out):
                    found.append((gate.pose, [(-distance, curvature) for distance, curvature in reversed(way_out)]))
                    if straight > 0.1:  # the longer the last straight, the squarer the car ends up
                        break
        return found

    def _price(self, state: State, way: list[Arc]) -> float:
        cost, gear, before, radius = 0.0, state.gear, state.curvature, self.validator.radius
        for length, curvature in way:
            if abs(length) > 0.01 * self.unit:
                cost += abs(length) * (
                    (1 if length > 0 else self.params.reversing_cost)
                    + self.params.turning_cost * (curvature * radius) ** 2
                )
                cost += self.unit * (
                    self.params.gear_cost * (length * gear < 0)
                    + self.params.steering_cost * abs(curvature - before) * radius
                )
                gear, before = 1 if length > 0 else -1, curvature
        return cost

    def _driven(self, state: State, way: list[Arc]) -> State | None:
        validator = self.validator
        for length, curvature in way:
            if abs(length) <= 0.01 * self.unit:
                continue
            pose, is_pinched, trail = state.pose, state.is_pinched, []
            count, cost = (
                math.ceil(abs(length) / (self.params.check_spacing * self.unit)),
                self._price(state, [(length, curvature)]),
            )
            for _ in range(count):
                ahead = validator.chassis.roll(pose, length / count, curvature)
                self._tested += 1
                if ahead is None:
                    return None
                is_tight = validator.is_occupied(ahead, validator.wanted_margin)
                if is_tight and validator.is_occupied(ahead, validator.margin):
                    if not is_pinched or validator.is_occupied(ahead, validator.least_margin):
                        return None
                    cost += abs(length) / count
                else:
                    is_pinched = False
                cost += is_tight * self.params.tight_cost * abs(length) / count
                trail.append(pose := ahead)
            state = State(pose, 1 if length > 0 else -1, curvature, state.cost + cost, is_pinched, tuple(trail), state)
        return state


def unwound(last: State, is_complete: bool) -> Manoeuvre:
    states = [last]
    while states[-1].before:
        states.append(states[-1].before)
    stretches: list[tuple[int, list]] = []
    for state in reversed(states[:-1]):
        assert state.before
        if not stretches or stretches[-1][0] != state.gear:
            stretches.append((state.gear, [state.before.pose[:3]]))
        stretches[-1][1].extend(pose[:3] for pose in state.trail)
    return Manoeuvre([(gear, np.array(points)) for gear, points in stretches], last.pose, is_complete)
