"""Tuning values of the streets. Lengths are in lane widths unless they say otherwise."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class StreetParams:
    same_point: float = 0.03  # within which two places on a road are one. More swallows a map's shortest roads
    same_level: float = 0.6  # of height, past which one road passes over another
    least_loop: float = 1.5  # besides half the road's width, of a section that ends at the node where it begins
    piece: float = 2.0  # the longest piece of a road that is tested for crossings at once
    sample_spacing: float = 0.4  # between the points by which a place is found on the roads
    lane_slack: float = 0.15  # by which a car may be off its line, or a target over the centre, and count as in lane

    heading_cost: float = 3.0  # of being off a lane, that weighs as much as standing square to it
    least_alignment: float = -0.5  # the cosine between a car and a lane, under which it faces against that
    turn_angle: float = math.radians(35)  # from which going on at a junction is a turn
    hairpin_angle: float = math.radians(150)  # from which it is a U-turn
    turn_cost: float = 3.0  # of a right angle. It grows with the angle's square
    hairpin_cost: float = 60.0  # less turns round where going round the block would do
    corner_slack: float = 0.3  # by which a turn may cut the inner corner. Less sends buses round the block
    tight_turn_cost: float = 100.0  # of one that cuts more. Less takes it where three turns the other way would do
    far_side_cost: float = 4.0  # of leaving a road across the oncoming lanes
    ring_length: float = 80.0  # of the longest one-way circle that is a roundabout
    ring_angle: float = math.radians(70)  # of its sharpest corner

    lock_share: float = 0.72  # of a car's tightest curvature, that a turn is drawn with
    hairpin_lock_share: float = 0.9  # and a U-turn
    hairpin_leads: tuple[float, ...] = (0, 0.5, 1, 1.5, 2, 2.5, 3)  # radii by which a U-turn is tried earlier
    hairpin_overhang: float = 0.1  # off the road, within which an earlier U-turn is no better
    hairpin_radii: float = 2.8  # turning radii, within which a U-turn's angle is reached
    turn_reach: float = 2.5  # on either side of a junction, over which its turn is measured
    median_reach: float = 4.0  # between two turns that make a U-turn through the middle of a divided road
    change_length: float = 9.0  # along the road, for a change of lane
    change_lead: float = 14.0  # before a turn, by which the middle of that change comes
    settling_share: float = 0.3  # of the move to a target's side of its lane, that is left for straightening up
    give_way_reach: float = 4.0  # on either side of a junction, within which a turning car gives way
    box_reach: float = 2.0  # beyond the crossing road, that a queue keeps clear. Less creeps over an added stop line
    drawing_spacing: float = 0.2  # turning radii between the points that are rounded. Less needs far more steps
    corner_blur: float = 0.7  # of that spacing, which takes the corners out from between them
    rounding_steps: int = 600
    rounding_slack: float = 1.15  # times the curvature that is allowed, at which rounding stops
    rounding_gain: float = 0.9  # of each step. At 1, neighbours swing to and fro

    leaving_lengths: float = 2.0  # car lengths before a target off the road, at which the lanes are left
    roaming_length: float = 90.0  # that a wanderer plans at a time
    max_closures: int = 4  # blocked roads that one plan finds out about and goes round
    turn_overhang: float = 0.5  # car lengths by which its middle may leave the road in a turn that is drawn for it

    signal_reach: float = 2.0  # from a road's edge, within which a signal belongs to it
    signal_alignment: float = 0.7  # the cosine above which a lane runs toward a signal's face
    askew_cost: float = 4.0  # from a road, that weighs as much as facing square to how it should
    crossing_half_width: float = 1.0  # of a line at which people wait
    kerb_gap: float = 0.1  # between that line and the road

    junction_link: float = 4.5  # between two nodes that share one set of signals
    junction_size: float = 9.0  # and from the first to any other
    setbacks: tuple[float, float] = (0.6, 1.7)  # from the crossing road to where people cross, and to the stop line
    max_setback: float = 0.9  # of an arm's length
    post_gap: float = 0.28  # from the road's edge. Less stands in the way of a bus's nose
    walk_share: float = 0.5  # of a phase, in which people may start to cross
