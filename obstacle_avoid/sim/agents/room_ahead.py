"""The walking model, second part: speed follows the room ahead, and those who are slowed form queues and jams."""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import eased, ramp
from ...maths.vectors import TINY, dot, lengths
from ..progress import Progress
from .crowd import Crowd
from .threats import Threats


def room_speeds(crowd: Crowd, threats: Threats, ways: Array, top: Array, stalled: Array) -> Array:
    """For each threat, the speed that it leaves room for. `ways` and `top` are my direction and my full speed.

    Behind someone going at a steady speed, the gap settles at that speed times the time gap.
    """
    params, span = crowd.params.room_ahead, threats.span * crowd.params.room_ahead.body
    ahead, theirs = dot(threats.offset, ways), dot(threats.velocity, ways)
    aside, drift = threats.offset - ways * ahead[:, None], threats.velocity - ways * theirs[:, None]
    # Where across my way the other will be when I get there.
    seconds = np.minimum(np.maximum(ahead - span, 0) / np.maximum(top - theirs, TINY), params.foresight)
    seconds *= 1 - np.maximum(threats.alignment, 0)  # one ahead who turns off is leading round a bend
    across = lengths(aside + drift * seconds[:, None]) / span
    # A gap beside one who walks is taken, since that one makes room too. One in a queue would be shoved.
    is_oncoming = (threats.alignment < 0) & ~threats.merges
    walks = (lengths(threats.velocity) / (params.walking_speed * top)).clip(is_oncoming, 1)
    walking = params.walking_in_line + params.following_in_line * np.maximum(threats.alignment, 0)
    in_line = params.in_line + (walking - params.in_line) * walks
    overlap = ((params.clear - across) / (params.clear - in_line)).clip(0, 1) * (ahead > 0)
    gap = ahead - span * np.sqrt(np.maximum(1 - across**2, 0))

    time_gap = params.full_speed_spaces * threats.personal / (top * crowd.urgency[threats.me])
    speed = np.maximum(gap + params.anticipation * np.maximum(theirs, 0), 0) / (time_gap + params.anticipation)
    # One who goes first edges on, and so in the end does anyone, or a ring of people would wait for each other.
    nudge = np.maximum(
        params.first_speed * threats.goes_first, np.minimum(params.impatience * stalled, params.max_nudge)
    )
    return top - overlap * np.maximum(top - np.maximum(speed, nudge * top), 0)


def jam_of(crowd: Crowd, last: Array, threats: Threats, loss: Array, is_queued: Array, stalled: Array) -> Array:
    """From 0 to 1. A jam is a queue whose head is stalled, or has lost speed among those who come the other way."""
    params = crowd.params.jams
    jam = last * (1 - eased(crowd.avoidance_period * crowd.dt, params.fading_time))
    is_oncoming = (threats.alignment < 0) & ~threats.merges & (threats.distance < params.spans * threats.span)
    own = np.maximum(
        ramp(loss, *params.losses) * is_oncoming,
        ramp(stalled, *params.stalls) * is_queued,
    )
    np.maximum.at(jam, threats.me, np.maximum(own, params.share * last[threats.other] * is_queued))
    return jam


def with_queues_moving(progress: Progress, queued: Array, is_waiting: Array) -> Progress:
    """Waiting behind one who is getting on is no stall. The news goes back down a queue by one agent a tick."""
    gained_on, (behind, ahead) = progress.gained_on.copy(), queued[:, ~is_waiting[queued[1]]]
    np.maximum.at(gained_on, behind, progress.gained_on[ahead])
    return progress._replace(gained_on=gained_on)
