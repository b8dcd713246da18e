"""Tuning values of the vehicles, by phase."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class PursuitParams:
    """Pure pursuit: the car steers at a point some way along its leg."""

    look_time: float = 0.55  # seconds of travel to that point. Less weaves; more cuts corners
    look_at_rest: float = 0.7  # wheelbases
    planned_look_at_rest: float = 0.25  # a plan may pass close, and has no corners to round
    arrival: float = 0.04  # wheelbases from the end of a leg
    arrival_speed: float = 0.04  # wheelbases per second, that it keeps up to there. Less never arrives
    target_drift: float = 1 / 3  # car lengths by which a target may always move before the plan does
    standoff: float = 0.7  # car lengths from a solid target that the planner cannot see, to the car's middle
    joining_distance: float = 2.0  # car lengths from a path, past which the way there is part of the line
    catch_up_time: float = 1.5  # seconds in which a car makes up for being behind its keys
    max_catch_up: float = 1.3  # times the keyed speed
    min_gain: float = 0.25  # wheelbases that count as progress


@dataclass(frozen=True)
class SensorParams:
    angled_share: float = 0.4  # of the straight rays' length. Longer ones shy from every kerbside wall
    segments: int = 4  # a ray bends this often to follow the ground
    max_gradient: float = 0.25  # by which the ground may depart from a segment and still be followed
    square_on: float = 1e-3  # radians. A normal within this of straight back counts as pointing right
    grip_share: float = 0.6  # of the cornering limit, that the rule may ask for. More swerves harshly
    decision_share: float = 0.9  # of their length, past which scenery is only braked for, so that they choose the side


@dataclass(frozen=True)
class RolloutParams:
    margin: float = 0.045  # wheelbases, within which nothing may come. More blocks tight streets
    stride: float = 0.25  # wheelbases between the poses that are tested
    stride_time: float = 0.16  # seconds, where that is farther
    max_stride: float = 0.5  # wheelbases. More could step over a thin post at a corner
    angles: tuple[float, ...] = (0.06, 0.13, 0.22, 0.35, 0.5, 0.7, 1.0)  # of full lock, tried either way
    max_swerve: float = 1.2  # radians that a tried angle is held for, since nobody drives a circle to pass something
    other_side_cost: float = 2.0  # extra, for an angle against the side that was chosen
    right_bias: float = 0.1  # of that, with no side chosen
    pinched_margin: float = 0.1  # of the margin, for pulling away from something that is nearer already


@dataclass(frozen=True)
class BrakingParams:
    delay: float = 0.3  # seconds that are allowed for. It also makes the last of a stop gentle
    share: float = 0.8  # of the Braking setting, that a stop is planned with
    gentle_share: float = 0.7  # of that again, for stops that are seen coming
    reaction_time: float = 0.4  # seconds of travel that are looked past the stopping distance


@dataclass(frozen=True)
class TrafficParams:
    watch_time: float = 3.5  # seconds ahead
    headway: float = 0.9  # seconds that are left between the car and anything else that uses the same ground
    headway_poses: int = 8  # along its route, from which those who give way to it tell where it will be
    shared_headways: int = 3  # for which ground that the other is about to use is kept clear
    frames_tested: int = 5  # of those on which boxes overlap, for the exact test
    head_on: float = 0.85  # the cosine above which another comes head-on, and is driven round
    least_approach: float = 0.1  # wheelbases that it must come, for that
    least_speed: float = 0.25  # of a crawl, at which a standing car reckons to get going
    walking_time: float = 3.0  # seconds for which an agent is expected to keep its velocity
    yielding_time: float = 0.3  # and for one that must give way
    max_agents: int = 16  # that one car watches


@dataclass(frozen=True)
class DrivingParams:
    crawl: float = 0.8  # wheelbases per second, for tight spots
    reversing_speed: float = 0.5  # of a crawl
    pedal_lag: float = 0.2  # seconds. Less jolts; more overshoots stops
    steer_lag: float = 0.2  # seconds: the wheels ease toward their target at 5 per second
    emergency_braking: float = 1.8  # times the setting
    emergency_time: float = 0.6  # seconds of ordinary braking that the car must be late by, for that
    rest_speed: float = 0.02  # of a crawl. Easing alone would creep for ever
    grip_margin: float = 1.2  # times the cornering limit, past which the wheels turn no further
    wheel_wait: tuple[float, float] = (0.15, 0.65)  # of full lock left to turn, over which a slow car comes to a stop
    collision_share: float = 0.8  # of the margin, so that a rollout's rounding does not stop the car dead


@dataclass(frozen=True)
class RecoveryParams:
    tries: int = 3
    standing_time: float = 0.6  # seconds at a standstill before each, besides the time to turn the wheels
    reversing_distance: float = 1.5  # wheelbases
    reversing_lock: float = 0.7  # of full lock
    least_speed: float = 0.1  # of a crawl, at which reversing ends


@dataclass(frozen=True)
class SuspensionParams:
    tyre_samples: tuple[float, ...] = (0.0, -0.3, 0.3, -0.6, 0.6, -0.85, 0.85)  # radii ahead of the hub
    tyre_reach: tuple[float, float] = (0.5, 2.5)  # radii above and below the hub, within which ground is looked for
    lean_per_g: float = math.radians(5)
    max_sway: float = 0.7  # of the collision margin, by which the roof may move
    max_heave: tuple[float, float] = (0.3, 0.03)  # of the step height, and of the car's
    substep: float = 1 / 120  # seconds. Longer ones make stiff springs unstable
    rest_offset: float = 1e-3  # of a spring's travel, within which it stops
    rest_rate: float = 1e-2  # travels per second


@dataclass(frozen=True)
class VehicleParams:
    pursuit: PursuitParams = PursuitParams()
    sensors: SensorParams = SensorParams()
    rollout: RolloutParams = RolloutParams()
    braking: BrakingParams = BrakingParams()
    traffic: TrafficParams = TrafficParams()
    driving: DrivingParams = DrivingParams()
    recovery: RecoveryParams = RecoveryParams()
    suspension: SuspensionParams = SuspensionParams()
