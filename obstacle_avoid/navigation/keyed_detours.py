"""An agent's own animation, led round whatever it passes through."""

from __future__ import annotations

import math

import numpy as np

from ..collision.capsule import Capsule
from ..collision.terrain import GroundHit
from ..maths.arrays import Array
from ..maths.polylines import sampled, smoothed, stations
from ..maths.series import blurred, widened
from ..maths.vectors import TINY
from .params import GridParams
from .planner import Planner


def detour_keys(places: Array, body: Capsule, wall_distance: float, params: GridParams) -> Array:
    """The keyed position on each frame, moved onto a route wherever the keys lead through something."""
    line = places.copy()
    spots = [body.measure(GroundHit(*point)) for point in line.tolist()]
    is_free = [spot.clearance >= 0 for spot in spots]
    blocked = [
        f
        for f in range(1, len(line))
        if not (is_free[f] and is_free[f - 1] and body.cast_to(spots[f - 1], spots[f].foot))
    ]
    along, lead = stations(line), params.keyed_lead * body.radius
    walker = body.on_foot()
    planners = {other: Planner(other, wall_distance, params) for other in (body, walker)}
    done = 0
    for position, frame in enumerate(blocked):
        if frame <= done:
            continue
        first, last = max(int(np.searchsorted(along, along[frame] - lead)), done), frame
        first = min(first, frame - 1)
        for later in blocked[position:]:
            last = later if along[later] < along[last] + 2 * lead else last
        start = None if body.flies else walker.stand(*line[first].tolist())
        planner = planners[walker if start else body]
        # The inside of a large solid is free too, so go on to the first place that can be reached.
        for end in [last, *(later for later in blocked if later > last)]:
            done = min(int(np.searchsorted(along, along[end] + lead)), len(line) - 1)
            route = planner.to_point(
                start or body.measure(GroundHit(*line[first].tolist())), tuple(line[done].tolist())
            )
            if route.is_complete:
                break
        span, way = slice(first, done + 1), stations(route.points)
        share = (along[span] - along[first]) / max(along[done] - along[first], TINY)
        detour = sampled(route.points, way, share * way[-1])
        if not body.flies:  # keep the keys' height above the route's ends
            detour[:, 2] += np.interp(share, (0, 1), line[[first, done], 2] - detour[[0, -1], 2])
        if not (route.is_complete and is_free[done]):
            line[done:] = detour[-1]
        shift = np.zeros_like(line)
        shift[span] = detour - line[span]
        width = max(params.keyed_rounding * body.radius * (done - first) / max(way[-1], TINY), 0.5)
        line += rounded(line, shift, width, body) if len(line) > 2 else shift
    return line


def rounded(line: Array, shift: Array, width: float, body: Capsule) -> Array:
    """A detour's `shift` from a line, blurred over `width` frames except where that would cut into something."""
    smooth, cuts_in = smoothed(shift, width), np.zeros(len(line))
    for frame in np.flatnonzero(shift.any(axis=1)).tolist():
        cuts_in[frame] = body.measure(GroundHit(*(line[frame] + smooth[frame]).tolist())).clearance < 0
    return smooth + (shift - smooth) * blurred(widened(cuts_in, math.ceil(2 * width)), width)[:, None]
