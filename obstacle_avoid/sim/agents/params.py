"""Tuning values of the agents, by phase. A span is the sum of two agents' radii."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class RoutingParams:
    horizon: float = 15.0  # seconds of a long route that are smoothed at a time. Less plans more often
    horizon_margin: float = 2.0  # seconds before the smooth part ends at which the route is planned again
    retry_time: float = 2.0  # seconds without progress before planning again. It doubles with each try
    wander_tries: int = 6  # random places that are tried for one that can be reached
    wander_arrival: float = 3.0  # radii from a random place at which the next is drawn. Less makes it circle
    standoff: float = 2.0  # radii short of a solid target that the planner cannot see
    settle_period: int = 8  # avoidance ticks between looks for obstacles that have come to rest
    settle_samples: int = 12  # points of the route ahead that are checked against those


@dataclass(frozen=True)
class FollowingParams:
    """Pure pursuit: each agent heads for a point some way along its route."""

    path_time: float = 0.35  # seconds of travel to that point on a path. More cuts corners; less wobbles
    route_time: float = 0.9  # and on a route to a target, which need not be kept to as closely
    path_rejoining: float = 2.0  # times the offset from a path, further on. Less turns sharply back onto it
    route_rejoining: float = 8.0
    least_distance: float = 0.7  # radii
    least_time: float = 0.2  # seconds of travel, in a tight place
    wall_share: float = 0.7  # of Wall Distance, that the line to that point may not cut into
    corner_time: float = 0.5  # seconds past that point at which a corner is slowed for
    right_angle_speed: float = 0.6  # of the top speed
    least_corner_speed: float = 0.4
    fast_radii: float = 1.2  # covered while its velocity lags, from which an agent slows for the room at a corner
    swing: float = 0.4  # radii past the room at a corner that an agent may swing out, since it cuts in first


@dataclass(frozen=True)
class StairParams:
    """Risers are counted along the way that an agent heads. Lengths are in its heights."""

    nearness: float = 0.2  # to a break in the ground, within which they are counted
    stride: float = 0.1  # more could take two risers for a wall
    strides_ahead: int = 5  # fewer misses long treads; more slows down for two kerbs
    strides_behind: int = 1


@dataclass(frozen=True)
class ArrivalParams:
    arrival_radii: float = 0.15  # less never quite arrives
    departure_radii: float = 0.6  # by which an agent must be pushed off to set out again. Less jitters at the goal
    same_goal: float = 1.1  # spans between two goals that count as one
    contact: float = 1.4  # spans, within which an agent is up against those at its goal
    covering_radii: float = 1.4  # from its goal, within which an agent keeps others from it
    closing_speed: float = (
        0.15  # of its top speed, under which it counts as getting no nearer. Less pushes into a group
    )
    gathering_radii: float = 1.2  # from a shared goal, within which it then stays. Less shuffles about
    gathering_growth: float = 1.6  # radii more, per square root of the size of the group
    give_up_time: float = 6.0  # seconds of trying for a nearer place
    roaming_radii: float = 2.0  # that an agent with no route must get from a place, for that to be progress
    paced_gain_time: float = 0.7  # seconds of travel that are progress for an agent that a mark slows down
    facing_urge: float = 0.6  # of its Turn per Second, at which it turns on the spot at its goal


@dataclass(frozen=True)
class KeyedMotionParams:
    return_time: float = 0.7  # seconds in which an agent closes on its keys again
    max_lag: float = 3.0  # radii behind, at which the keys wait for it
    min_catch_up: float = 1.1  # times the keyed speed, that it may always go
    max_catch_up: float = 1.5
    facing_lag: float = 0.2  # seconds
    facing_speed: float = 0.3  # of the top speed, from which a detour turns the agent fully
    max_veer: float = 2.0  # radians off the keyed way, past which it is being pushed back and does not turn


@dataclass(frozen=True)
class NeighbourParams:
    sight_time: float = 2.0  # seconds of travel within which others are noticed
    search_period: int = 4  # avoidance ticks between searches. More keeps more pairs
    contact_radii: float = 1.9  # within which, plus a tick's travel, a pair is kept apart
    speed_margin: float = 1.1  # being pushed can exceed the top speed


@dataclass(frozen=True)
class ThreatParams:
    horizon: float = 2.5  # seconds to a collision, past which it is ignored. More makes a crowd timid
    horizon_margin: float = 0.3  # seconds past its stop, that an agent still looks
    following_spaces: float = 1.6  # personal spaces, within which one who keeps pace is heeded
    crush: float = 0.55  # others right beside an agent, that are half a crush. Less packs a crowd
    shrinking: float = 0.7  # of its Personal Space, that goes in the worst crush
    opposed: float = -0.5  # the cosine between two ways, under which they meet, and do not merge or queue
    same_bearing: float = 0.5  # and between the bearings of their goals, above which they merge all the same
    behind: float = -0.2  # the cosine past which another is behind, and left to look after itself
    close: float = 1.5  # personal spaces, within which whoever is ahead is avoided at any priority


@dataclass(frozen=True)
class VeeringParams:
    """Costs are on a scale where a veer of one radian costs 1."""

    changes: tuple[float, ...] = (2, 6, 16, 42)  # degrees either way from the last veer, that are tried
    most: float = math.radians(90)  # more lets a waiting crowd mill about
    ambition: float = 0.5  # of the top speed, that an agent looks to gain. Less never overtakes
    urgency_range: float = 2.0  # by which the most Urgency divides the cost of a veer, and the time gap
    impatience: float = 2.0  # per second without progress, likewise. Less waits behind one who only stands there
    change_cost: float = 2.5  # less shivers; more is stubborn
    space: float = 1.15  # personal spaces at which the cost begins, since a slight cost is put up with
    space_cost: float = 2.0  # of walking straight into another. Less brushes past; more weaves
    body: float = 1.15  # spans, within which a miss costs more
    body_cost: float = 0.3  # times as much. Less heads for gaps that are too narrow
    tolerance: float = 0.65  # of those costs, that goes in the worst crush. Less makes a crowd weave
    first_share: float = 0.5  # of them, for the one who goes first
    waiting_paces: tuple[float, float] = (0.27, 0.55)  # of its top speed, at which another waits a turn, and does not
    nearness_time: float = 0.6  # seconds to another's space, at which it counts half
    parting_time: float = 0.55  # seconds of drawing apart that are counted. At 0, those abreast never make room
    side_bias: float = 0.12  # spans. With no habit of keeping to a side, a symmetric meeting never resolves
    parallel: float = 0.9  # the cosine between two ways, under which they cross
    wall_share: float = 0.7  # of Wall Distance, that a veer keeps
    wall_time: float = 1.2  # seconds in which a veer may close the rest of the gap at no cost
    wall_cost: float = 4.0  # of heading for a wall at the top speed. Less is pushed against the scenery


@dataclass(frozen=True)
class RoomAheadParams:
    full_speed_spaces: float = 1.75  # of its personal space, that an agent needs ahead for its top speed
    anticipation: float = 0.7  # seconds of the other's travel that count as room. Less makes a file surge
    foresight: float = 1.5  # seconds for which another's way across mine is followed
    body: float = 1.1  # spans at which it stands behind another
    clear: float = 1.0  # of that to one side, from which another is not in the way
    in_line: float = 0.8  # and within which it is wholly. Less squeezes into gaps, and shoves those beside them
    walking_in_line: float = -0.2  # the same for one who walks. More slows two streams that meet
    following_in_line: float = 0.5  # more than that, for one who goes my way. More lets fewer round a corner
    walking_speed: float = 0.65  # of my top speed, from which another does
    first_speed: float = 0.8  # of the top speed, that the one who goes first keeps. Less clogs doors
    impatience: float = 0.07  # of the top speed per second without progress, that anyone keeps
    max_nudge: float = 0.2  # of the top speed, that impatience gives. More packs a jam too tight to turn
    queuing_speed: float = 0.7  # of the top speed, under which an agent that is slowed waits its turn


@dataclass(frozen=True)
class JamParams:
    losses: tuple[float, float] = (0.4, 0.9)  # of its speed, lost near one who meets it: no jam, and a full one
    spans: float = 4.0  # within which that one counts
    stalls: tuple[float, float] = (1.0, 2.5)  # seconds without progress in a queue, likewise
    share: float = 0.95  # of a jam, that is passed on to the next in a queue
    fading_time: float = 3.0  # seconds in which a jam is forgotten. Less walks straight back into it
    veer: float = math.radians(85)  # to its side, in a full jam
    open_heights: float = 2.0  # from the nearest wall, that all of that veer needs. Less sweeps people past a door
    wall_share: float = 0.5  # of it, that is left beside a wall. At 0, two streams lock in a gateway


@dataclass(frozen=True)
class CorridorParams:
    kept_share: float = 0.85  # of a sidestep. At 0 a crowd goes back to one line
    company_time: float = 20.0  # seconds in which an agent drifts back to its route while others are near
    alone_time: float = 2.0  # and while they are not
    taper: float = 0.3  # of the way past the point that it heads for, that a lane may be off the route
    max_width: float = 1.5  # heights, likewise
    lead_time: float = 0.6  # seconds of travel ahead, at which the room for a lane is probed
    lead_offsets: float = 0.8  # and times the offset further, to leave time for closing in
    least_radii: float = 0.6  # of offset, under which there is no need to probe
    wall_share: float = 0.9  # of Wall Distance, that a lane keeps


@dataclass(frozen=True)
class CompanionParams:
    gap_radii: float = 0.8  # between two who walk abreast
    gap_spaces: float = 0.5  # or this much of the companion's Personal Space, if that is more
    row_spacing: float = 1.2  # times the distance between two abreast
    closing_time: float = 0.7  # seconds in which a companion closes on its place. Less wobbles
    lead_time: float = 2.0  # seconds ahead that there must be room. Less drops behind too late for a door
    sight_time: float = 5.0  # seconds of travel, past which it follows its route
    lag: float = 0.6  # seconds in which it drops behind, or comes abreast
    behind: float = 0.1  # of the way abreast, under which it may change sides
    speed_share: float = 0.9  # of the slowest companion's Speed, that a leader goes at. At 1, none catches up
    waiting_heights: tuple[float, float] = (0.3, 2.0)  # behind its place, at which the leader slows, and stops
    give_up_time: float = 4.0  # seconds without progress, after which a companion is no longer waited for
    turning_radii: float = 2.0  # of travel, over which the way of a leader that is no agent is averaged


@dataclass(frozen=True)
class FlockingParams:
    """Urges are shares of a member's speed."""

    spacing: float = 2.2  # times a member's width and Personal Space, within which it draws away from another
    sight: float = 4.0  # spacings. Less splits a flock; more costs time
    alignment: float = 0.9  # of the way to the others' heading. At 1, nobody finds its own way back
    cohesion: float = 0.15  # per spacing to the middle of the others
    separation: float = 0.35
    max_urge: float = 0.5
    reserve: float = 0.15  # of the speed, that the flock leaves for its stragglers to catch up with
    drift: float = 0.08
    drift_time: float = 2.5  # seconds per radian of the slowest sway
    inner_range: float = 0.6  # of the Wander Radius, past which a wandering flock turns back
    ranging: float = 0.25  # radians a tick by which it turns, at the most
    levelling_time: float = 1.0  # seconds in which a member may reach the end of its Altitude Range


@dataclass(frozen=True)
class CirclingParams:
    turn_time: float = 1.2  # seconds per radian of the circle
    turn_margin: float = 2.0  # times the tightest circle that Turn per Second allows
    speed_margin: float = 1.2  # times the Least Speed, which leaves some for avoiding others
    straightness: float = 1.001  # of the straight line, under which the rest of a route shows its end to be in sight
    joining_radii: float = 3.0  # from the goal, at which it turns off for the circle. Less turns sharply
    arrival_radii: float = 2.0  # and at which it counts as arrived
    leaving_radii: float = 6.0  # and no longer does. Less, and the outside of a large flock never stays arrived


@dataclass(frozen=True)
class SamplerParams:
    """Costs are on a scale where giving up the whole preferred velocity costs 1."""

    # Degrees off the preferred velocity, and a share of the speed.
    straight: tuple[tuple[float, float], ...] = ((0, 0), (0, 0.7), (0, 0.45), (0, 0.2), (180, 0.5), (180, 1))
    either_side: tuple[tuple[float, float], ...] = (
        *((angle, 1) for angle in (9, 20, 34, 52, 85)), (25, 0.6), (55, 0.55), (90, 0.4), (130, 0.8),
    )  # fmt: skip
    climbs: tuple[float, ...] = (18, -18, 45, -45, 85, -85)  # degrees, for flyers
    sidestep_speed: float = 0.9  # of the top speed, that even a standing agent may use
    lag: float = 0.12  # seconds over which a choice takes effect
    rest_speed: float = 2e-3  # of the top speed, under which what is left of a choice is dropped
    change_cost: float = 0.3  # of departing from the last choice. Less shivers; more is stubborn
    side_cost: float = 0.2  # of leaving by the side that it does not keep to
    collision_cost: float = 1.1  # with other agents. Less barges; more freezes


@dataclass(frozen=True)
class MovingObstacleParams:
    horizon: float = 3.5  # seconds
    standing_horizon: float = 2.5  # horizons, for which the place where a move ends must stay free
    response_time: float = 0.55  # seconds to turn and gain speed. At 0, doubling back looks as good as carrying on
    stopping_time: float = 0.35  # seconds of travel that coming to a stop takes
    margin: float = 0.6  # radii that are left to spare
    hit_cost: float = 0.8
    early_hit_cost: float = 3.0  # over the seconds to the hit, plus the next value
    least_hit_time: float = 0.3
    candidate_batches: int = 3  # more spares casts, but repeats NumPy calls
    commitment_cost: float = 0.6  # of changing velocity. Less dithers over the side to leave by


@dataclass(frozen=True)
class ScheduleParams:
    stall_time: float = 1.0  # seconds without progress before a schedule is made. Less plans for every passer-by
    distance_time: float = 8.0  # seconds of travel along the route that one can cover
    horizon: float = 20.0  # seconds for which the moving scenery is looked at. Less misses slow doors
    speed_share: float = 0.8  # of the top speed, that is planned with. At 1, a delay is never made up
    margin: float = 0.25  # radii that are left to spare
    slack: float = 0.25  # seconds by which an agent may be early or late. More finds no gap
    leaving_time: float = 0.4  # seconds for which the place where it stands counts as safe
    lead: float = 0.5  # seconds ahead on the schedule that it heads for. Less wobbles; more cuts corners
    max_lag: float = 1.0  # radii off its schedule, at which it makes another


@dataclass(frozen=True)
class YieldingParams:
    insist_time: float = 1.5  # seconds without progress before an agent insists. Less breaks up queues
    back_out_time: float = 2.0  # seconds in which stepping aside has not let the other through
    blocking_spans: float = 1.9  # within which another is in the way
    release_spans: float = 4.0  # and from which it no longer is
    aside_spans: float = 1.25  # that a yielding agent gets out of the way
    easing_spans: float = 0.25  # over which it comes to rest there
    yielding_speed: float = 0.8  # of the top speed
    swerve: float = 0.8  # of its speed, with which the winner keeps to its own side
    stopped_speed: float = 0.1  # of the top speed, under which a winner is no longer waited for
    chain_length: int = 4  # agents in a queue that back out together


@dataclass(frozen=True)
class DeflectionParams:
    head_on: float = math.sin(math.radians(5))  # within this the projection is too short to trust
    probe_radii: float = 3.0  # that are cast along a surface, to see whether that way is open
    route_share: float = 0.5  # of Look Ahead, for an agent on a planned route. More fights the route at corners
    wall_share: float = 0.5  # of Wall Distance, that counts as a hit without a route
    max_detour_stretch: float = 1.5  # of the shortest detour from a path, past which the planner overrules the side
    max_route_stretch: float = 1.1  # and of the shortest route to a target. More takes ways that look needless
    gain: float = 1.7  # the turn is complete once the hit is this many times nearer than the cast is long
    lag: float = 0.15  # seconds. Less snaps round; more turns late
    turning_speed: float = 0.3  # of the top speed, to which it slows for what a turn leads into. Less stops the turn


@dataclass(frozen=True)
class LocomotionParams:
    velocity_lag: float = 0.2  # seconds. Less jolts; more swings wide of corners
    turn_lag: float = 0.2
    turn_rate_lag: float = 0.07
    stride_angle: float = math.radians(35)  # how far off its facing an agent can walk
    standing_angle: float = math.radians(125)  # beyond this it turns on the spot
    reversal_angle: float = math.radians(150)  # beyond this a turn that has begun keeps its direction
    shuffle_speed: float = 0.12  # of the top speed, at which it can move any way without turning
    rest_speed: float = 0.004  # of the top speed. Easing alone would creep for ever
    rest_turn_rate: float = 1e-3  # radians per second, likewise
    max_bank: float = math.radians(25)  # for a Bank of 1
    max_pitch: float = math.radians(50)
    pitching_speed: float = 0.3  # of the top speed. A flyer that rises more slowly than this ahead pitches less
    lean_lag: float = 0.25  # seconds


@dataclass(frozen=True)
class CollisionParams:
    separation_passes: int = 3  # fewer holds more agents back
    push_speed: float = 1.03  # of the top speed, that being pushed may reach
    arrived_mobility: float = 1e-3  # of a walking agent's. More lets latecomers push the others off their goal
    depenetration_speed: float = 0.5  # of the top speed, at which an agent that starts inside something leaves it
    min_level_share: float = 0.3  # of a push. One from above has next to none, and would throw a walker far


@dataclass(frozen=True)
class CameraParams:
    """Times are in a camera's Smoothing."""

    lag_share: float = 0.55  # by which its velocity lags. More swings wide of doors
    acceleration: float = 0.7  # of its Speed, per such time
    lead: float = 2.5  # of travel along its route, to the point that it looks at
    pan_lag: float = 0.7
    max_pan: float = math.radians(38)  # per such time
    max_pan_change: float = math.radians(55)  # per such time squared
    subject_lag: float = 0.2  # for following an object to look at. More loses a fast one
    tilt_share: float = 0.4  # of the angle at which it climbs
    rise_lag: float = 0.35  # with which its height follows the ground. More rises past `max_rise` at a flight
    max_rise: float = 0.5  # radii by which it may ride above or below its place in the capsule


@dataclass(frozen=True)
class SignalParams:
    alignment: float = 0.5  # the cosine above which an agent heads for a signal's face
    queue_widths: float = 1.5  # of its line's half width, within which those before it count as waiting


@dataclass(frozen=True)
class AgentParams:
    signals: SignalParams = SignalParams()
    routing: RoutingParams = RoutingParams()
    following: FollowingParams = FollowingParams()
    stairs: StairParams = StairParams()
    arrival: ArrivalParams = ArrivalParams()
    keyed_motion: KeyedMotionParams = KeyedMotionParams()
    neighbours: NeighbourParams = NeighbourParams()
    threats: ThreatParams = ThreatParams()
    veering: VeeringParams = VeeringParams()
    room_ahead: RoomAheadParams = RoomAheadParams()
    jams: JamParams = JamParams()
    corridors: CorridorParams = CorridorParams()
    companions: CompanionParams = CompanionParams()
    flocking: FlockingParams = FlockingParams()
    circling: CirclingParams = CirclingParams()
    sampler: SamplerParams = SamplerParams()
    moving_obstacles: MovingObstacleParams = MovingObstacleParams()
    schedules: ScheduleParams = ScheduleParams()
    yielding: YieldingParams = YieldingParams()
    deflection: DeflectionParams = DeflectionParams()
    locomotion: LocomotionParams = LocomotionParams()
    cameras: CameraParams = CameraParams()
    collision: CollisionParams = CollisionParams()
