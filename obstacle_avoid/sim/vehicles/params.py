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
    max_askew: float = math.radians(8)  # of a parked car against its target, past which the bake warns
    max_stray: float = 3.0  # car lengths from a path, that are reported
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
class HazardParams:
    """People and animated obstacles."""

    watch_time: float = 3.5  # seconds ahead
    headway: float = 0.9  # seconds that are left between the car and anything else that uses the same ground
    headway_poses: int = 8  # along its route, from which those who give way to it tell where it will be
    shared_headways: int = 3  # for which ground that the other is about to use is kept clear
    frames_tested: int = 5  # of those on which boxes overlap, for the exact test
    bisections: int = 5  # of a stride, for the gap. Fewer show as a ripple in a follower's speed
    head_on: float = 0.85  # the cosine above which another comes head-on, and is driven round
    least_approach: float = 0.1  # wheelbases that it must come, for that
    least_speed: float = 0.25  # of a crawl, at which a standing car reckons to get going
    walking_time: float = 3.0  # seconds for which an agent is expected to keep its velocity
    yielding_time: float = 0.3  # and for one that must give way
    max_agents: int = 16  # that one car watches


@dataclass(frozen=True)
class FollowingParams:
    """The Intelligent Driver Model."""

    standstill_gap: float = 0.6  # wheelbases, besides the margin
    braking_share: float = 0.7  # of the Braking setting, that is comfortable. More brakes later
    moving_off: float = 0.3  # of the Acceleration setting, that a standing car waits for. Less creeps in a queue
    alignment: float = 0.7  # the cosine above which two go the same way, and below minus which they meet


@dataclass(frozen=True)
class RightOfWayParams:
    horizon_time: float = 8.0  # seconds of its way that a car shows. Less pulls out in front of oncoming cars
    horizon_lengths: float = 15.0  # and at least this many of its own
    stride: float = 0.5  # wheelbases between an envelope's poses. More cuts off the corners that it sweeps
    max_poses: int = 80  # past which the stride grows, up to the car's length
    hysteresis: float = 1.5  # seconds by which a car must be earlier to turn an order round. Less breaks up platoons
    patience: float = 7.0  # seconds that a car waits for a gap before it is let in. More starves side roads
    max_backing: float = 5.0  # car lengths, out of a gridlock


@dataclass(frozen=True)
class SignalParams:
    gap: float = 0.25  # wheelbases from the nose to the stop line
    amber_time: float = 4.0  # seconds before a signal turns red, from which a driver knows that it will


@dataclass(frozen=True)
class OvertakingParams:
    slower: float = 0.85  # of its own top speed, under which another is passed
    period: int = 3  # decisions from one try to the next
    notice: float = 1.4  # times the gap at which it would begin to brake
    change_time: float = 2.2  # seconds that a move to the side takes
    widths: tuple[float, ...] = (1.0, 0.8, 1.4)  # offsets that are tried, in its own width with room on both sides
    least_grip: float = 0.1  # the share that a bend is taken to leave for that, at the least
    max_time: float = 14.0  # seconds beside the others
    time_step: float = 0.7  # seconds between the places that are tried for pulling in


@dataclass(frozen=True)
class MakingRoomParams:
    least_gap: float = 1.3  # traffic margins between the two cars. Within one, the sensors take over
    wanted_gap: float = 3.0  # likewise
    kerb_bias: float = 0.25  # of their mean width, by which their legs may lie the wrong way round for the usual side
    bisections: int = 6  # for the room on one side


@dataclass(frozen=True)
class BumpParams:
    spacing: float = 0.1  # wheelbases between the heights that are taken under each wheel. More misses narrow bumps
    span: int = 4  # of those, over which the ground on either side of a bump is judged
    absorbed: float = 0.1  # of the step height, that tyres hide. Less slows for road markings
    speed_factor: float = 0.2  # 16 km/h over 8 cm, with the default Cornering


@dataclass(frozen=True)
class KeyParams:
    """What a car can do, as against what its driver likes."""

    grip: float = 1.0  # times gravity
    blur: float = 0.12  # seconds, so that the corners of a fine polyline do not count
    true_slip: float = math.radians(1)  # of the pivot, past which the keyed heading is replaced by one that rolls
    max_slip: float = math.radians(12)
    lock_margin: float = 1.1  # times the tightest curvature
    steer_margin: float = 2.0  # times the Steering per Second
    noise: float = 2e-4  # wheelbases per frame, that count as no motion
    test_hz: float = 12.0  # at which the poses ahead are tested
    joining_gap: float = 0.05  # wheelbases from its keyed place, within which a car is back on its keys
    joining_speed: float = 0.1  # of a crawl
    joining_length: float = 3.0  # wheelbases, over which that gap dies away. Less slides sideways
    late_gap: float = 0.5  # car lengths behind its keys, that are reported


@dataclass(frozen=True)
class IndicatorParams:
    lead_time: float = 2.5  # seconds before a turn
    turn_length: float = 4.0  # car lengths within which the heading must change
    on_angle: float = math.radians(45)
    off_angle: float = math.radians(10)


@dataclass(frozen=True)
class DrivingParams:
    crawl: float = 0.8  # wheelbases per second, for tight spots
    reversing_speed: float = 0.5  # of a crawl
    pedal_lag: float = 0.2  # seconds. Less jolts; more overshoots stops
    steer_lag: float = 0.2  # seconds: the wheels ease toward their target at 5 per second
    lean_lag: float = 0.15  # seconds by which a two-wheeler's lean trails its balance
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


@dataclass(frozen=True)
class SuspensionParams:
    tyre_samples: tuple[float, ...] = (-0.85, -0.6, -0.3, 0.0, 0.3, 0.6, 0.85)  # radii ahead of the hub
    tyre_give: float = 1e-3  # radii by which ground may reach into a tyre. Less is lost in rounding
    least_edge: float = 0.05  # radii of height between two samples, from which the edge is looked for
    edge_bisections: int = 3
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
    hazards: HazardParams = HazardParams()
    following: FollowingParams = FollowingParams()
    right_of_way: RightOfWayParams = RightOfWayParams()
    signals: SignalParams = SignalParams()
    overtaking: OvertakingParams = OvertakingParams()
    making_room: MakingRoomParams = MakingRoomParams()
    bumps: BumpParams = BumpParams()
    keys: KeyParams = KeyParams()
    indicator: IndicatorParams = IndicatorParams()
    driving: DrivingParams = DrivingParams()
    recovery: RecoveryParams = RecoveryParams()
    suspension: SuspensionParams = SuspensionParams()
