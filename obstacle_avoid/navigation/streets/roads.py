"""Roads as they are drawn, cut into sections at the nodes where they cross or meet."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array, Point
from ...maths.graphs import components
from ...maths.point_trees import tree_of
from ...maths.polylines import between, sampled, stations
from ...maths.vectors import TINY, dot, lengths
from .params import StreetParams

Cut = tuple[int, float]  # a road, and a station on it
FloorFinder = Callable[[Point], float]  # the height of the floor that a point stands for


@dataclass(frozen=True, eq=False)
class Road:
    name: str
    points: Array  # the centre line. A closed one ends on its first point
    lanes: int
    lanes_back: int
    lane_width: float
    speed_limit: float = math.inf

    @property
    def half_width(self) -> float:
        return (self.lanes + self.lanes_back) * self.lane_width / 2


class Section(NamedTuple):
    """A road from one node to the next."""

    road: Road
    points: Array
    start: int
    end: int


def sections_of(roads: Sequence[Road], params: StreetParams) -> list[Section]:
    pieces = Pieces(roads, params)
    meetings = [*pieces.crossings(), *pieces.joined_ends()]
    cuts = [{0.0, stations(road.points).item(-1)} for road in roads]
    for index, station in (cut for pair in meetings for cut in pair):
        cuts[index].add(station)
    for index, (road, own) in enumerate(zip(roads, cuts)):
        near = params.same_point * road.lane_width
        meetings += [((index, a), (index, b)) for a, b in pairwise(sorted(own)) if b - a < near]

    nodes, sections = numbered([(index, at) for index, own in enumerate(cuts) for at in sorted(own)], meetings), []
    for index, (road, own) in enumerate(zip(roads, cuts)):
        along = stations(road.points)
        for a, b in pairwise(sorted(own)):
            start, end = nodes[index, a], nodes[index, b]
            if start != end or b - a > params.least_loop * road.lane_width + road.half_width:
                sections.append(Section(road, between(road.points, along, a, b), start, end))
    return sections


def draped(section: Section, floor_near: FloorFinder, params: StreetParams) -> Section:
    """On the scenery, since a map is often flat where its ground is not."""
    along, width = stations(section.points), section.road.lane_width
    points = sampled(section.points, along, np.union1d(along, np.arange(0, along[-1], params.piece * width)))
    heights = np.array([floor_near(tuple(point)) for point in points.tolist()])
    if np.abs(heights - points[:, 2]).max() < params.same_point * width:
        return section
    return section._replace(points=np.column_stack([points[:, :2], heights]))


def numbered(cuts: list[Cut], meetings: list[tuple[Cut, Cut]]) -> dict[Cut, int]:
    """The node of each cut. Those that meet, even through others, share one."""
    rows = {cut: row for row, cut in enumerate(cuts)}
    firsts, seconds = np.array([(rows[a], rows[b]) for a, b in meetings], int).reshape(-1, 2).T
    return dict(zip(cuts, components(len(cuts), firsts, seconds).tolist()))


class Pieces:
    """All the roads as short straight pieces, with a row for each."""

    def __init__(self, roads: Sequence[Road], params: StreetParams) -> None:
        self._roads, self._params = roads, params
        self._longest = params.piece * min(road.lane_width for road in roads)
        rows = []
        for index, road in enumerate(roads):
            along = stations(road.points)
            at = np.union1d(along, np.arange(0, along[-1], self._longest))
            line = sampled(road.points, along, at)
            rows.append((np.full(len(at) - 1, index), at[:-1], np.diff(at), line[:-1], np.diff(line, axis=0)))
        self._road, self._station, self._length, self._start, self._step = map(np.concatenate, zip(*rows))
        self._middles = (self._start + self._step / 2) * (1, 1, 0)
        self._tree = tree_of(self._middles)
        self._widths, self._halves = np.array([(own.lane_width, own.half_width) for own in roads])[self._road].T

    def crossings(self) -> Iterator[tuple[Cut, Cut]]:
        near = (self._tree.find_range(middle, self._longest) for middle in self._middles.tolist())
        pairs = [(index, other) for index, found in enumerate(near) for _, other, _ in found if other > index]
        a, b = np.array(pairs, int).reshape(-1, 2).T
        offset, determinant = self._start[b] - self._start[a], cross(self._step[a], self._step[b])
        is_askew = np.abs(determinant) > 1e-6 * self._length[a] * self._length[b]
        shares = np.array([cross(offset, self._step[own]) for own in (b, a)]) / np.where(is_askew, determinant, np.nan)
        rise = offset[:, 2] + shares[1] * self._step[b, 2] - shares[0] * self._step[a, 2]
        at = self._station[[a, b]] + shares.clip(0, 1) * self._length[[a, b]]
        crosses = (np.abs(shares - 0.5) < 0.5 + 1e-6).all(axis=0) & self._is_level(a, rise)
        crosses &= (self._road[a] != self._road[b]) | (np.abs(at[0] - at[1]) > self._widths[a])
        for row in np.flatnonzero(crosses).tolist():
            yield (self._road.item(a[row]), at.item(0, row)), (self._road.item(b[row]), at.item(1, row))

    def joined_ends(self) -> Iterator[tuple[Cut, Cut]]:
        """An end joins all that it touches, or failing that the nearest road that it lies on."""
        reach = self._longest + self._halves.max()
        for index, road in enumerate(self._roads):
            for station, point in ((0.0, road.points[0]), (stations(road.points).item(-1), road.points[-1])):
                rows = np.array(sorted(own[1] for own in self._tree.find_range((*point[:2], 0), reach)))
                offset, step = point - self._start[rows], self._step[rows]
                shares = (dot(offset[:, :2], step[:, :2]) / np.maximum(dot(step[:, :2], step[:, :2]), TINY)).clip(0, 1)
                offset, at = offset - shares[:, None] * step, self._station[rows] + shares * self._length[rows]
                is_other = (self._road[rows] != index) | (np.abs(at - station) > 2 * reach)
                apart = np.where(is_other & self._is_level(rows, offset[:, 2]), lengths(offset[:, :2]), np.inf)
                joined = np.flatnonzero(apart < self._params.same_point * road.lane_width).tolist()
                if not joined and apart.min() < self._halves[rows[apart.argmin()]]:
                    joined = [apart.argmin()]
                yield from (((index, station), (self._road.item(rows[own]), at.item(own))) for own in joined)

    def _is_level(self, rows: Array, rise: Array) -> Array:
        return np.abs(rise) < self._params.same_level * self._widths[rows]


def cross(a: Array, b: Array) -> Array:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
