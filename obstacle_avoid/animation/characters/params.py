"""Tuning values of the characters. Lengths are in the character's heights."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class MeasuringParams:
    contact: float = 0.02  # over the floor of a clip, within which a point is on it. Soles dip this much
    least_stride: float = 0.15  # under which a clip only sways
    least_contact: float = 0.12  # of a cycle, for which a gait has a foot down
    flight: float = 0.2  # of a cycle with none down, from which it is a run
    pushing: float = 0.35  # of the usual speed backward, from which a low foot is planted and not swinging
    unsteadiness: tuple[float, float] = (0.4, 2.5)  # of the usual speed, between which a walk is retimed
    stance_gap: float = 0.1  # of a cycle. A shorter lift does not end a stance
    walking_stride: float = 1.25  # up to which the slowest gait is a walk
    feet_down: float = 1.12  # on average, in a walk, at the least
    evenness: float = 0.12  # of a cycle, within which two feet are taken to step by turns
    ankle_height: float = 0.17  # over which a bone is no foot
    leg_gap: float = 0.03  # by which a loose foot may stray from the end of its leg
    control_reach: float = 0.15  # from a foot, within which its IK control is looked for
    free_error: float = 1e-3  # radians, by which a bone that nothing constrains may differ from its channels
    off_centre: float = 0.35  # from its rest place, past which a clip is moved back there
    root_motion: float = 0.1  # that a bone ends from where it began, from which that is travel
    same_pose: float = 1e-3  # within which a stop's action leaves the legs alone
    closure: float = 2.5  # frames of its own motion, by which a cycle may miss its first pose
    slow_closure: float = 0.15  # or by this much in each channel of rotation, if that is more
    idle_sway: float = 0.12  # that the feet of an idle may move
    idle_height: float = 0.9  # of its height, under which a character sits or lies


@dataclass(frozen=True)
class BlendingParams:
    transition: float = 0.15  # of the speed, either way, over which one gait gives way to the next
    running_speed: float = 1.1  # per second, under which no gait takes over, however slow the walk is
    early_share: float = 0.75  # of its own speed, from which it does all the same
    cadence_power: float = 0.3  # by which cadence follows speed under a clip's own. The stride gives up the rest
    least_cadence: float = 0.8  # of the walk's. Less balances on one foot
    first_stride: float = 0.35  # of a whole one. More leaves a foot far behind
    stride_growth: float = 0.6  # per distance from where it set out
    turn_per_cycle: float = math.radians(130)  # more twists the legs; less patters
    rise_per_cycle: float = 0.2  # on a slope. More lunges
    least_riser: float = 0.03
    longest_tread: float = 1.5  # steps, up to which a tread is taken in one
    stair_lead: float = 1.2  # seconds before a flight, in which the steps are fitted to it
    rate_lag: float = 0.1  # seconds over which those rates are smoothed
    standing_speed: float = 0.04  # of the walk's, under which it stands
    standing_turn: float = math.radians(15)  # per second, likewise
    idle_time: float = 0.45  # seconds into the idle, and out of it
    action_time: float = 0.6  # and a stop's action
    stride_variation: float = 0.08  # by which a copy's steps may be shorter. At 0, copies stay in step


@dataclass(frozen=True)
class PlantingParams:
    least_step: float = 0.04  # of travel, for which a foot is lifted. Less marches on the spot in a queue
    turning_arm: float = 0.15  # of travel that a turn of one radian counts as
    lift: float = 0.03  # that a swinging foot clears the ground by
    lift_power: float = 0.6  # of a sine, that is its arc. At 1, a runner scuffs its toes
    lift_share: float = 0.3  # or this much of its step, if that is less
    stair_delay: float = 0.3  # of a swing, in which a foot only rises for a step up, or only sinks for one down
    stair_rise: float = 0.06  # from one footprint to the next, that counts as a whole step
    lift_lead: float = 0.08  # seconds by which it is over an edge early. Less jerks up at a riser
    rate_time: float = 0.1  # seconds for which the rate of its correction goes on after a stance. More overshoots
    toe_margin: float = 0.008  # that is left to a riser
    evenness: float = 0.008  # off one plane, within which the ground carries a foot
    samples: int = 8  # of the ground, along a foot
    max_shift: int = 6  # of their spacing, by which a footprint is moved to fit a tread
    overhang_cost: float = 2.0  # foot lengths of that shift that are worth a wholly unsupported foot
    reach: float = 0.985  # of a leg's length, that it is straightened to. At 1, the knee snaps
    heel_slack: float = 0.005  # by which a leg falls short before its heel comes up
    least_heel_angle: float = math.radians(2)  # under which the ground is not asked again
    steepest_foot: float = math.radians(55)  # from its toe up to its ankle, that it then gets to
    max_drop: float = 0.15  # by which the body is lowered for its legs to reach
    drop_time: float = 0.1  # seconds over which both are smoothed. More crouches; less bobs
    knee_share: float = 0.5  # of a foot's twist, that the knee follows
    long_body: float = 0.15  # between front and hind legs, from which the body pitches with the ground
    pitch_time: float = 0.25  # seconds, over which that is smoothed


@dataclass(frozen=True)
class KeyingParams:
    tolerance: float = 1.5e-3  # of key reduction, in a channel's own units
    leg_tolerance: float = 1.5e-4  # for the bones that carry the feet. More lets a planted foot shiver
    strip_tolerance: float = 0.05  # frames
    influence_tolerance: float = 0.02


@dataclass(frozen=True)
class CharacterParams:
    measuring: MeasuringParams = MeasuringParams()
    blending: BlendingParams = BlendingParams()
    planting: PlantingParams = PlantingParams()
    keying: KeyingParams = KeyingParams()


PARAMS = CharacterParams()
