"""The line that a car drives along a trip: the centre lines with their corners rounded, moved over into its lanes."""

from __future__ import annotations

import cmath
import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import smoothstep
from ...maths.polylines import resampled, sampled, smoothed, stations
from ...maths.vectors import leftward, lengths, normalize, yaws_of
from ..dubins import points_of, to_pose, to_pose_in_three_turns
from .lane_graph import LaneGraph
from .params import StreetParams
from .trips import Trip


class Span(NamedTuple):
    """A stretch of a line, and what holds on it."""

    start: float
    end: float
    value: float = 0.0


class LaneLine(NamedTuple):
    points: Array
    carriageways: tuple[Span, ...]  # with the speed limit of each
    lane_changes: tuple[Span, ...]  # with 1 to the left, or -1
    giving_way: tuple[Span, ...]
    junctions: tuple[Span, ...]  # with the places where people cross. A roundabout has none


class LaneLiner:
    """For one trip. Stations are along its centre line until the line is drawn."""

    def __init__(self, graph: LaneGraph, trip: Trip, radius: float, hairpin_radius: float) -> None:
        """The radii are those that corners and U-turns are drawn with."""
        self._graph, self._params, self._trip = graph, graph.params, trip
        self._radius, self._hairpin_radius = radius, hairpin_radius
        self._spacing = spacing = graph.params.drawing_spacing * self._radius
        self._width = trip.start.carriageway.road.lane_width
        parts = trip.centre_lines()
        points = np.concatenate(parts)
        along = stations(points)
        self._bounds = np.append(0.0, along[np.cumsum([len(part) for part in parts]) - 1])  # of each carriageway
        self._along = np.linspace(0, along[-1], max(math.ceil(along[-1] / spacing), 2) + 1)
        self._centre = sampled(points, along, self._along)
        steps = np.diff(self._centre, axis=0)
        headings = np.unwrap(yaws_of(steps))
        self._headings = np.append(headings, headings[-1])

    def line(self, spacing: float) -> LaneLine:
        offsets, changes = self._offsets()
        lines, alongs = zip(*(self._in_lane(run, offsets[run]) for run in self._runs(offsets)))
        line, along = lines[0], alongs[0]
        for after, after_along in zip(lines[1:], alongs[1:]):
            line, along = self._joined(line, along, after, after_along)
        driven, reach = stations(line[:, :2]), self._params.give_way_reach * self._width

        def spans(rows: list[tuple[float, float, float]]) -> tuple[Span, ...]:
            ends = np.interp(np.reshape(rows, (-1, 3))[:, :2], along, driven).tolist()
            return tuple(Span(start, end, row[2]) for (start, end), row in zip(ends, rows))

        ways = self._trip.carriageways
        yielding = [at for at, pair in zip(self._bounds[1:], pairwise(ways)) if self._graph.gives_way(*pair)]
        boxes = [
            (at, self._graph.half_width_at(way.end) + self._params.box_reach * self._width)
            for at, way in zip(self._bounds[1:-1], ways)
            if self._graph.is_junction(way.end) and way not in self._graph.rings
        ]
        return LaneLine(
            smoothed(resampled(line, spacing), self._params.corner_blur * self._spacing / spacing),
            spans([(*ends, way.road.speed_limit) for ends, way in zip(pairwise(self._bounds), ways)]),
            spans(changes),
            spans([(at - reach, at + reach, 0.0) for at in yielding]),
            spans([(at - size, at + size, 0.0) for at, size in boxes]),
        )

    def _turn_at(self, station: float, earlier: float = 0.0) -> float:
        """`earlier` is in lane widths, and takes in a turn that came before."""
        reach = self._params.turn_reach * self._width
        before, after = np.interp(
            [station - reach - earlier * self._width, station + reach], self._along, self._headings
        )
        return float(after - before)

    def _lanes(self) -> list[tuple[float, float]]:
        """Each station from which another lane is kept to. It is the lane for the next turn, or for the end."""
        trip, params, bounds, ways = self._trip, self._params, self._bounds.tolist(), self._trip.carriageways
        turns = [
            (index, 0.0 if turn * self._graph.kerb > 0 else math.inf)
            for index, way in enumerate(ways[1:], 1)
            if self._graph.is_junction(way.start) and abs(turn := self._turn_at(bounds[index])) > params.turn_angle
        ]
        lead, half = params.change_lead * self._width, params.change_length * self._width / 2
        lanes, first, lane, swings_wide = [], 0, float(trip.start.lane), False
        for index, wanted in [*turns, (len(ways), float(trip.end.lane))]:
            start, end = bounds[first], bounds[index]
            if first and end - start < lead and not swings_wide:  # it turns straight into the lane that it needs next
                lanes.append((start, wanted))
            else:
                lanes += [(start, lane), (max(end - lead, min(start + half, (start + end) / 2)), wanted)]
            # A U-turn comes out in the lane at the kerb, or it would need a loop.
            swings_wide = wanted > 0 and abs(self._turn_at(end, params.median_reach)) > params.hairpin_angle
            first, lane = index, 0 if swings_wide else min(wanted, ways[min(index, len(ways) - 1)].lanes - 1)
        return lanes

    def _offsets(self) -> tuple[Array, list[tuple[float, float, float]]]:
        """For each point, to the left of the centre line. Also the changes of lane."""
        ways, lanes, nodes = self._trip.carriageways, self._lanes(), self._bounds[1:-1].tolist()
        offsets, changes = np.full(len(self._along), ways[0].offset(lanes[0][1])), []
        before, offset = ways[0], offsets.item(0)
        for at in sorted({*nodes, *(station for station, _ in lanes)}):
            way = ways[int(np.searchsorted(nodes, at, "right"))]
            step = way.offset([lane for station, lane in lanes if station <= at][-1]) - offset
            straightness = max(math.cos(self._turn_at(at)), 0.0) ** 2
            length = max(self._params.change_length * math.sqrt(abs(step) * self._width) * straightness, self._radius)
            length = min(length, 2 * at, 2 * (self._along[-1] - at)) or self._spacing
            # Where a road divides, a lane moves over as its one-way arm does, and so never meets the oncoming one.
            if side := way.is_one_way - before.is_one_way:
                length = min(length, max(self._flare_length(at, side, -side * step), self._radius))
            share = 0.5 + (before.is_one_way - way.is_one_way) * straightness / 2
            start = min(max(at - share * length, 0.0), self._along[-1] - length)
            offsets += step * smoothstep((self._along - start) / length)
            if step and at not in nodes:
                changes.append((start, start + length, math.copysign(1, step)))
            before, offset = way, offset + step
        length = min(self._params.change_length * self._width / 2, self._along[-1]) or self._spacing
        shares = (self._along - self._along[-1]) / length + 1 + self._params.settling_share
        offsets += (self._trip.end.offset - offset) * smoothstep(shares)
        return offsets, changes

    def _flare_length(self, node: float, side: int, aside: float) -> float:
        """Over which an arm, after a node or before it, bends `aside` from the line of the road on the other side."""
        behind, here = sampled(self._centre, self._along, np.array([node - side * self._width, node]))
        away = np.arange(0, self._params.change_length * self._width, self._spacing)
        shares = (
            (sampled(self._centre, self._along, node + side * away) - here)
            @ leftward(normalize(side * (here - behind)))
            * np.sign(aside)
        )
        return away.item((shares > max(min(abs(aside), shares.max()), self._width / 2) / 2).argmax()) * 2 or math.inf

    def _runs(self, offsets: Array) -> list[slice]:
        """The points between U-turns, which are too tight to be rounded. An inner lane makes a turn tighter."""
        params, headings, count = self._params, self._headings, len(self._along)
        ends = np.full(count, -1)
        for side in (1, -1):
            window = params.hairpin_radii * (self._radius + np.maximum(side * offsets, 0)) / self._spacing
            later = np.minimum(np.arange(count) + window.astype(int), count - 1)
            ends = np.where(side * (headings[later] - headings) > params.hairpin_angle, later, ends)
        runs, first = [], 0
        for index in np.flatnonzero(ends >= 0).tolist():
            if index >= first:
                start = index + int((np.abs(headings[index:] - headings[index]) > params.turn_angle / 2).argmax())
                runs.append(slice(first, max(start + 1, first + 2)))
                first = min(ends[index] + 1, count - 2)
        return [*runs, slice(first, count)]

    def _in_lane(self, run: slice, offsets: Array) -> tuple[Array, Array]:
        """A run's points, and the station of each. A lane on the inside of a turn needs a wider centre line."""
        along, radii = self._along[run], self._radius + np.maximum([offsets, -offsets], 0)
        centre = rounded(self._centre[run], radii, self._params)
        line = centre + normalize(leftward(np.gradient(centre, axis=0))) * offsets[:, None]
        return rounded(line, np.full_like(radii, self._radius), self._params), along

    def _joined(self, before: Array, before_along: Array, after: Array, after_along: Array) -> tuple[Array, Array]:
        """By the U-turn that keeps best to the roads and is shortest, of some that begin ever earlier."""
        params, options = self._params, []
        for back in (round(own * self._radius / self._spacing) for own in params.hairpin_leads):
            last, first = max(len(before) - back, 2), min(back, len(after) - 2)
            turn = u_turn(
                before[last - 2 : last],
                after[first : first + 2],
                self._hairpin_radius,
                self._spacing,
            )
            overhang = max(0.0, *map(self._graph.overhang, map(tuple, turn.tolist())))
            drawbacks = overhang / self._width / params.hairpin_overhang, len(turn) * self._spacing / self._radius
            options.append((np.round(drawbacks).tolist(), back, last, first, turn))
        *_, last, first, turn = min(options, key=lambda own: own[:2])
        along = np.linspace(before_along[last - 1], after_along[first], len(turn))
        return np.vstack([before[:last], turn[1:-1], after[first:]]), np.hstack(
            [before_along[:last], along[1:-1], after_along[first:]]
        )


def u_turn(before: Array, after: Array, radius: float, spacing: float) -> Array:
    """From the end of one segment to the start of another."""
    (a, b), (c, d) = ([complex(x, y) for x, y, _ in own.tolist()] for own in (before, after))
    ends = b, cmath.phase(b - a), c, cmath.phase(d - c), radius
    arcs = min([*to_pose(*ends), *to_pose_in_three_turns(*ends)], key=lambda own: sum(length for length, _ in own))
    points = points_of(b, ends[1], arcs, spacing)
    return resampled(
        np.column_stack([points.real, points.imag, np.linspace(before[1, 2], after[0, 2], len(points))]), spacing
    )


def rounded(points: Array, radii: Array, params: StreetParams) -> Array:
    """Wherever a line bends tighter than a radius, it is drawn inward until it is an arc. All else stays.

    `radii` has a row for left bends and one for right, and a column for each point.
    """
    points, (left, right) = points.copy(), radii[:, 1:-1]
    for _ in range(params.rounding_steps):
        chord, inward = (points[2:] - points[:-2])[:, :2] / 2, ((points[2:] + points[:-2]) / 2 - points[1:-1])[:, :2]
        spacing = np.maximum(lengths(chord), 1e-9 * left)
        aside = (chord[:, 0] * inward[:, 1] - chord[:, 1] * inward[:, 0]) / spacing
        allowed = spacing**2 / (2 * np.where(aside > 0, left, right))
        if (np.abs(aside) <= params.rounding_slack * allowed).all():
            break
        # Moving along the line too keeps the points evenly spaced.
        normal = np.column_stack([-chord[:, 1], chord[:, 0]]) / spacing[:, None]
        points[1:-1, :2] += params.rounding_gain * (inward - normal * aside.clip(-allowed, allowed)[:, None])
    return points
