"""The lane graph: each direction of each section is a carriageway, which leads on to others at its end."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array, Point
from ...maths.point_trees import tree_of
from ...maths.polylines import nearest_points, resampled, sampled, stations
from ...maths.vectors import leftward, normalize
from .params import StreetParams
from .roads import Section


class Carriageway:
    """The lanes of a section that run one way. They are counted from the kerb."""

    def __init__(self, section: Section, is_back: bool, kerb: int) -> None:
        road = self.road = section.road
        self.kerb = kerb
        self.points = section.points[::-1] if is_back else section.points  # the road's centre line
        self.start, self.end = (section.end, section.start) if is_back else (section.start, section.end)
        self.lanes, self.is_one_way = road.lanes_back if is_back else road.lanes, not (road.lanes and road.lanes_back)
        self.stations = stations(self.points)
        self.length: float = self.stations.item(-1)

    def offset(self, lane: float) -> float:
        """To the left of the centre line. A lane that it lacks means the last one."""
        return self.kerb * (self.road.half_width - (min(lane, self.lanes - 1) + 0.5) * self.road.lane_width)

    def lane_at(self, offset: float) -> int:
        return min(
            max(math.floor((self.road.half_width - self.kerb * offset) / self.road.lane_width), 0), self.lanes - 1
        )

    def way_at(self, station: float) -> Array:
        """Level, and over a lane's width, so that a map's small kinks do not count."""
        ends = sampled(self.points, self.stations, station + np.array([-0.5, 0.5]) * self.road.lane_width)
        return normalize((ends[1] - ends[0]) * (1, 1, 0))

    def point_at(self, station: float, offset: float = 0.0) -> Array:
        return sampled(self.points, self.stations, np.array([station]))[0] + offset * leftward(self.way_at(station))


class Place(NamedTuple):
    """A point, as seen from a carriageway."""

    carriageway: Carriageway
    station: float
    offset: float  # to the left of the centre line
    overhang: float = 0.0  # beyond the road's edge or its end. Negative on the road

    @property
    def lane(self) -> int:
        return self.carriageway.lane_at(self.offset)

    @property
    def off_lanes(self) -> float:
        """How far it is to the side of this direction's lanes."""
        own = self.carriageway
        middle = (own.offset(0) + own.offset(math.inf)) / 2
        return max(abs(self.offset - middle) - own.lanes * own.road.lane_width / 2, self.overhang, 0.0)


class LaneGraph:
    def __init__(self, sections: Sequence[Section], kerb: int, params: StreetParams) -> None:
        """`kerb` is 1 where traffic keeps left, and -1 where it keeps right."""
        self.kerb, self.params, self.sections = kerb, params, sections
        self.directions = [
            [
                Carriageway(section, bool(is_back), kerb)
                for is_back, count in enumerate((section.road.lanes, section.road.lanes_back))
                if count
            ]
            for section in self.sections
        ]
        self.carriageways = [own for pair in self.directions for own in pair]
        self.arms: dict[int, list[int]] = defaultdict(list)  # by node, the sections that end there
        for index, own in enumerate(self.sections):
            self.arms[own.start].append(index)
            self.arms[own.end].append(index)
        self.onward = self._turns()

        lines = [
            resampled(section.points, params.sample_spacing * section.road.lane_width) for section in self.sections
        ]
        self._tree = tree_of(np.concatenate(lines) * (1, 1, 0))
        self._samples = [(index, z) for index, line in enumerate(lines) for z in line[:, 2].tolist()]
        self._widest = max(section.road.half_width + section.road.lane_width for section in sections)

    def is_junction(self, node: int) -> bool:
        return len(self.arms[node]) > 2

    def is_dead_end(self, node: int) -> bool:
        return len(self.arms[node]) == 1

    def half_width_at(self, node: int) -> float:
        return max(self.sections[own].road.half_width for own in self.arms[node])

    def places_near(self, point: Array, reach: float = 0.0) -> list[Place]:
        """On each carriageway of that level whose road is within `reach` of a point, and a few more."""
        found = []
        for index in sorted({own for own, _ in self._samples_near(tuple(point.tolist()), reach)}):
            for own in self.directions[index]:
                along, apart = nearest_points(own.points, point)
                station = along.item(apart.argmin())
                offset, way = (point - own.point_at(station)) * (1, 1, 0), own.way_at(station)
                aside, beyond = float(offset @ leftward(way)), abs(float(offset @ way))
                overhang = math.hypot(aside, beyond) - own.road.half_width
                found.append(Place(own, station, aside, overhang))
        return found

    def distance_to(self, point: Array) -> float:
        """In plan, from the nearest centre line."""
        return float(self._tree.find((*point[:2], 0))[2] or 0.0)

    def overhang(self, point: Point) -> float:
        """How far a point is off the roads, roughly. Infinite past a lane's width."""
        near = self._samples_near(point, 0.0)
        return min((apart - self.sections[index].road.half_width for index, apart in near), default=math.inf)

    def gives_way(self, before: Carriageway, after: Carriageway) -> bool:
        """One that enters a roundabout, turns, or crosses a wider road."""
        if not self.is_junction(before.end) or before in self.rings:
            return False
        is_minor = max(before.road.half_width, after.road.half_width) < self.half_width_at(before.end)
        return after in self.rings or is_minor or abs(self.onward[before][after]) > self.params.turn_angle

    def is_tight(self, before: Carriageway, after: Carriageway, radius: float) -> bool:
        """Whether a turn of some radius would take a vehicle well over the inner corner. A U-turn has none."""
        angle, road = self.onward[before][after], before.road
        if abs(angle) > self.params.hairpin_angle:
            return False
        room = road.lane_width / 2 if angle * self.kerb > 0 else road.half_width + self.kerb * before.offset(math.inf)
        cosine = math.cos(angle / 2)
        return radius * (1 - cosine) > room + self.params.corner_slack * road.lane_width * cosine

    @cached_property
    def rings(self) -> set[Carriageway]:
        """Those of the roundabouts: short one-way circles with no sharp corner, that bend away from the kerb."""
        found = set()
        for first in (carriageway for carriageway in self.carriageways if carriageway.is_one_way):
            ring, length = [first], first.length
            while length < self.params.ring_length * first.road.lane_width:
                turns = {own: angle for own, angle in self.onward[ring[-1]].items() if own.is_one_way}
                gentle = [own for own, angle in turns.items() if abs(angle) < self.params.ring_angle]
                if not gentle:
                    break
                if (inner := min(gentle, key=lambda own: self.kerb * turns[own])) is first:
                    found.update(ring)
                    break
                ring, length = [*ring, inner], length + inner.length
        return found

    @cached_property
    def endless(self) -> set[Carriageway]:
        """Those from which a car can drive on for ever with no U-turn."""
        return self._leading_on(self.params.hairpin_angle)

    @cached_property
    def escapable(self) -> set[Carriageway]:
        """Likewise, with U-turns."""
        return self._leading_on(math.inf)

    def _leading_on(self, max_turn: float) -> set[Carriageway]:
        kept = set(self.carriageways)
        while ending := {
            own for own in kept if not any(abs(turn) < max_turn and to in kept for to, turn in self.onward[own].items())
        }:
            kept -= ending
        return kept

    def _turns(self) -> dict[Carriageway, dict[Carriageway, float]]:
        """The angle to the left, for each legal way on. Turning back along the same section needs a dead end."""
        leaving = defaultdict(list)
        for own in self.carriageways:
            leaving[own.start].append(own)
        onward = {}
        for pair in self.directions:
            for own in pair:
                x, y, _ = own.way_at(own.length)
                others = [to for to in leaving[own.end] if to is own or to not in pair] or leaving[own.end]
                ways = {to: to.way_at(0.0) for to in others}
                onward[own] = {to: math.atan2(x * v - y * u, x * u + y * v) for to, (u, v, _) in ways.items()}
        return onward

    def _samples_near(self, point: Point, reach: float) -> list[tuple[int, float]]:
        """The section of each, and its distance in plan."""
        found = []
        for _, sample, apart in self._tree.find_range((point[0], point[1], 0), reach + self._widest):
            index, z = self._samples[sample]
            if abs(z - point[2]) < self.sections[index].road.lane_width + reach:
                found.append((index, apart))
        return found
