"""Tuning values of the planners."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class GridParams:
    """Routes for capsules."""

    size_step: float = 1.25  # between size classes. More shares more searches, but more of their ways are too tight
    max_fitting_stretch: float = 3.0  # of a step that is too tight, for the way round it. Less searches all again
    coarse_cell: float = 5.0  # radii, for a first try. Larger is faster, but misses more gaps
    far_cell: float = 10.0  # radii, for a first try at a far goal
    far_goal: float = 100.0  # radii
    skirting_stride: float = 0.7  # radii between the rays that look for an obstacle's edge
    skirting_strides: int = 8  # more goes round larger things, and not always by the shorter side
    skirting_depth: float = 4.0  # radii that those rays reach
    skirting_drop: float = 3.0  # heights from a ray to the ground at a corner, at most. Less gives up on hills
    skirting_tries: int = 8  # for one leg, each of which may find something nearer in the way
    max_skirting_corners: int = 40
    max_skirting_stretch: float = 1.03  # of the straight line
    max_coarse_stretch: float = 1.12  # of the straight line. A longer coarse route may have missed a door
    max_zigzag: float = 1.4  # a route's cost on the grid, against its length after string pulling
    goal_slack: float = 3.0  # radii from a goal that cannot be stood on, which count as reaching it
    wall_cost: float = 0.7  # extra cost per length right beside a wall. At 0, routes hug corners
    squeeze_clearance: float = 0.4  # radii, under which a slight error in following would stall an agent
    squeeze_cost: float = 3.0  # extra cost per length with no clearance at all
    centring_gain: float = 0.6  # of a push off a wall. A node that gains less has come near another, and is centred
    ledge_share: float = 0.5  # of the clearance at its ends, that an edge keeps from ledges. More misses narrow bridges
    shortcut_clearance: float = 0.8  # of the clearance that a short cut replaces. At 1, rounding refuses most
    slack_excess: float = 1.0  # radii that a corner adds to a route, from which it is drawn in. Less plans slower
    slack_stride: float = 0.7  # radii to within which it is drawn in
    widening: float = 0.2  # clearance regained per length, after a tight place
    optimality: float = 0.96  # a route is taken once none can be shorter than this share of it
    goal_expansions: int = 4  # per expansion from the start. More suits crowds, who share them, but not lone agents
    flying_turns: int = 12_000  # before a flyer goes round on the coarse grid. Less misses doors that are off its line
    optional_flying_turns: int = 2000  # likewise, for a route on another side of something than the one that it has
    nodes_after_exhaustion: int = 150  # that one search goes on for after the other has run out
    nodes_before_regions: int = 200  # from the start, before it is asked whether the floors join at all
    probes_per_node: int = 200  # of that question, that put it off by one more node. More asks sooner among leaves
    nodes_without_gain: int = 1200  # that are tried for getting nearer to an unreachable goal
    gain_per_length: float = 0.02  # nearer to an unreachable goal, or a route would go right round it for nothing
    max_nodes: int = 400_000
    max_timed_nodes: int = 4000  # in a search in time, each of which costs a sweep of all that moves
    timed_heuristic_weight: float = 1.2  # more finds a way sooner, but a slower one
    paving_spacing: float = 0.7  # radii between the places at which a line's cost is looked up. More misses strips
    shortcut_cost: float = 1.02  # of what a short cut replaces. At 1, sampling refuses some on even ground
    walkway_cosine: float = 0.7  # between a route and a moving walkway that it uses. More leaves the grid no way on
    path_spacing: float = 1.5  # radii between the points at which a path is checked
    rejoin_points: int = 4  # of those, that must be free in a row for a detour to end
    keyed_lead: float = 8.0  # radii by which a detour from keys starts early and ends late
    keyed_rounding: float = 1.0  # radii over which its corners are rounded


@dataclass(frozen=True)
class SwerveParams:
    """Passing an obstacle on a path."""

    fade_time: float = 0.65  # seconds over which an offset from the path fades. Less jerks; more lingers
    window: float = 4.5  # fades before and after an obstacle, within which a swerve lies
    fades_per_lead: float = 3.0  # an early swerve fades more slowly, or it would keep to the path until late anyway
    grip_share: float = 0.8  # of the cornering limit, past which a swerve starts before the sensors see why
    points_per_station: int = 3
    offset_step: float = 0.08  # wheelbases between the lateral offsets that are tried
    max_offsets: int = 50  # to either side
    max_change: int = (
        3  # offsets from one station to the next. It also keeps a swerve under 1.2 times the path's length
    )
    left_cost: float = 1.02  # settles a tie
    max_target_angle: float = math.radians(10)  # off a car's heading, within which it drives straight at a target
    max_arc_angle: float = math.radians(40)  # and within which it makes for a moving one in a single arc
    queue_gap: float = 0.9  # wheelbases short of what stands on the end of a path
    detour_lead: float = 2.5  # car lengths by which a searched detour starts early and ends late
    max_joining_angle: float = math.radians(50)  # between a car and its path, past which the way on is searched for


@dataclass(frozen=True)
class HybridAStarParams:
    """Lengths and costs are in wheelbases."""

    arc_length: float = 0.45
    check_spacing: float = 0.23
    cell: float = 0.25
    headings: int = 36
    trailer_headings: int = 24
    lock_share: float = 0.88  # of the tightest curvature. The rest is left for corrections
    reversing_cost: float = 2.8  # per length
    gear_cost: float = 1.5  # per change
    steering_cost: float = 0.15  # per change of full lock
    turning_cost: float = 0.12  # per length at full lock
    tight_cost: float = 0.6  # per length within Wall Distance
    heuristic_weight: float = 1.5  # more is faster, and finds longer ways
    turn_estimate: float = 0.65  # per square radian. Less, and a car that faces away tries every way of reversing
    nodes_without_gain: int = 2500
    nodes_to_get_near: int = 250  # without gain, toward a goal that the car cannot stand on. More is slow
    nodes_after_solution: int = 120
    nodes_per_shot: int = 5  # between tries at finishing with a Dubins path
    shot_poses_per_node: int = 32  # that such a try may test for each node until the next. Less finishes later
    endings_per_shot: int = 5


@dataclass(frozen=True)
class VehiclePlanningParams:
    point_spacing: float = 0.15  # wheelbases between a leg's points
    margin_factor: float = 1.8  # a plan keeps this many collision margins, for errors in following it
    goal_slack: float = 0.75  # car lengths from a goal that the car does not fit on
    waypoint_reach: float = 0.75  # car lengths by which a plan may cut a waypoint. Less overshoots right angles
    straight_stretch: float = 1.05  # of the straight line to a waypoint, under which a route is left to a swerve
    cornering_share: float = 0.8  # of the limit, that bends are planned for
    swerve: SwerveParams = SwerveParams()
    hybrid_astar: HybridAStarParams = HybridAStarParams()
