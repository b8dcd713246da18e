"""Where two cars' envelopes overlap: one follows the other, or they share critical sections."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...maths import ufuncs
from ...maths.arrays import Array
from ...maths.graphs import components
from .envelopes import Envelope, Way

BODY = slice(1)  # of an envelope's poses
PINCHED = 0.9  # of the gap between two that are within the margin already, so that they can still part


class Section(NamedTuple):
    """One car's part of a critical section. Distances are along its envelope."""

    entry: float
    exit: float  # infinite if the envelope ends inside
    lead: float  # by which it could come nearer, and still not enter before the other is through
    to_body: float  # to where the other is now. Infinite if that is not on its way


class Crossing(NamedTuple):
    sections: tuple[Section, Section]
    alignment: float  # the mean cosine between their headings there


class InLine(NamedTuple):
    gaps: tuple[float, float]  # from each to the other. Infinite for one that leads


def conflicts_between(a: Way, b: Way, margin: float, alignment: float) -> Iterator[InLine | Crossing]:
    gaps = a.separations(b)
    now = gaps.item(0)
    gaps -= min(margin, now * (PINCHED if now > 0 else 2 - PINCHED))
    if not (overlaps := gaps < 0).any():
        return
    bodies = first_overlap(a, gaps[:, 0]), first_overlap(b, gaps[0])
    in_line = [
        distance if math.cos(own.headings[index] - other.headings[0]) > alignment else math.inf
        for (index, distance), own, other in zip(bodies, (a, b), (b, a))
    ]
    if min(in_line) < math.inf:
        yield InLine((in_line[0], in_line[1]))
        if max(in_line) < math.inf:
            return
        # A way that loops may cross the leader's before it comes up behind it.
        is_early_a, is_early_b = (
            envelope.stations < gap - a.radius - b.radius for envelope, gap in zip((a, b), in_line)
        )
        if not (overlaps := overlaps & is_early_a[:, None] & is_early_b).any():
            return

    rows, columns = np.divmod(np.flatnonzero(overlaps), overlaps.shape[1])
    to_bodies = [distance if gap == math.inf else math.inf for (_, distance), gap in zip(bodies, in_line)]
    for part in separate_places(a.zones[rows], b.zones[columns]):
        yield crossing_at(a, b, gaps, rows[part], columns[part], to_bodies)


def separate_places(zones: Array, other_zones: Array) -> Sequence[Array | slice]:
    """The overlaps at each place where two ways meet, given the zone of each on either way.

    Only junctions part them. Cars queue outside those, but nothing keeps a passing place from filling up.
    """
    if zones[0] == zones[-1]:
        return [slice(None)]
    count = zones[-1] + 1
    places = components(count + other_zones.max() + 1, zones, count + other_zones)[zones]
    return [places == place for place in np.unique(places)]


def crossing_at(a: Envelope, b: Envelope, gaps: Array, rows: Array, columns: Array, to_bodies: list[float]) -> Crossing:
    entries, exits = ends_of(a.stations, gaps, rows, columns)
    other_entries, other_exits = ends_of(b.stations, gaps.T, columns, rows)
    a_is_inside, b_is_inside = rows.min() == 0, columns.min() == 0
    sections = (
        section_of(a, entries, exits, other_exits, to_bodies[0] if b_is_inside else math.inf),
        section_of(b, other_entries, other_exits, exits, to_bodies[1] if a_is_inside else math.inf),
    )
    return Crossing(sections, float(ufuncs.cos(a.headings[rows] - b.headings[columns]).mean()))


def first_overlap(envelope: Envelope, gaps: Array) -> tuple[int, float]:
    """The pose, and the distance. The gap at the pose before can be driven, so that is exact for a car in line."""
    index = int((gaps < 0).argmax())
    if not gaps[index] < 0:
        return 0, math.inf
    return index, min(envelope.stations[index], envelope.stations[index - 1] + gaps[index - 1]).item() if index else 0.0


def ends_of(stations: Array, gaps: Array, rows: Array, columns: Array) -> tuple[Array, Array]:
    """For each pair of poses that overlap, from where and to where the first could move and still do so."""
    before, after = np.maximum(rows - 1, 0), np.minimum(rows + 1, len(stations) - 1)
    entries = np.minimum(stations[rows], stations[before] + np.maximum(gaps[before, columns], 0))
    return entries, np.maximum(stations[rows], stations[after] - np.maximum(gaps[after, columns], 0))


def section_of(envelope: Envelope, entries: Array, exits: Array, other_exits: Array, to_body: float) -> Section:
    last = float(exits.max())
    return Section(
        float(entries.min()),
        last if last < envelope.stations[-1] else math.inf,
        float((entries - other_exits).min()),
        to_body,
    )
