"""What never changes about the agents of a shot, as a row each. Its caches never change an answer."""

from __future__ import annotations

import math
from functools import cache, lru_cache
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np

from ...collision.capsule import Capsule
from ...collision.joined import Placed, joined
from ...collision.terrain import MeshTerrain
from ...maths.arrays import Array
from ...maths.easing import eased
from ...maths.polylines import stations
from ...maths.series import at
from ...maths.vectors import directions, from_columns, lengths
from ...navigation.keyed_detours import detour_keys
from ...navigation.planner import Planner
from ..itinerary import FollowKeys, FollowPath, Roam, Tour, Wander
from ..shot import AgentSpec, Shot
from .groups import can_flock, flock_numbers, parties_of, party_numbers
from .params import AgentParams

CACHE_SIZE = 256
NO_RANGE = Wander(np.zeros(3), math.inf)
Key = TypeVar("Key")


class Crowd:
    def __init__(self, shot: Shot) -> None:
        self.stop_lines = shot.streets.lines_for_people
        self.specs, self.count, self.dt, self.gravity = shot.agents, len(shot.agents), 1 / shot.fps, shot.gravity
        self.index_of = {spec.name: index for index, spec in enumerate(self.specs)}
        self.shared_params, self.params = shot.params, shot.params.agents
        self.avoidance_period = shot.params.avoidance_period(shot.fps)
        self.steering_period = shot.params.steering_period(shot.fps)
        self.radius = self.column("radius")
        self.turn_speed, self.look_ahead = self.column("turn_speed"), self.column("look_ahead")
        self.wall_distance, self.priority = self.column("wall_distance"), self.column("priority", np.int32)
        self.flies, self.grounded = self.column("flies", bool), self.column("grounded", bool)
        self.dimensions = 3 if self.flies.any() else 2  # in which others are avoided
        self.urgency = (self.params.veering.urgency_range ** (2 * self.column("urgency") - 1)).astype("f4")
        self.side = np.array([spec.side or 1 - spec.seed % 2 * 2 for spec in self.specs], "f4")
        self.stair_pace = self.column("stair_pace")
        self.cameras = {index: spec.camera for index, spec in enumerate(self.specs) if spec.camera}
        self.acceleration, self.velocity_lag = np.array(
            [response_of(spec, self.params) for spec in self.specs]
        ).T.copy()
        self.velocity_easing = np.array([[eased(self.dt, lag)] for lag in self.velocity_lag.tolist()])
        self.height = np.maximum(self.column("height"), 2 * self.radius)
        self.free_axes = from_columns(np.ones(self.count), np.ones(self.count), self.flies)  # a walker cannot steer up

        stages = [spec.itinerary[-1] for spec in self.specs]
        self.keys = {index: stage for index, stage in enumerate(stages) if isinstance(stage, FollowKeys)}
        self.is_keyed = np.array([isinstance(stage, FollowKeys) for stage in stages])
        self.personal_space = self.column("personal_space") * ~self.is_keyed  # keys may be as close as they like
        self.is_on_tour = np.array([isinstance(stage, Tour) for stage in stages])
        self.parties = parties_of(self.specs, self.index_of)
        self.party, self.flock = party_numbers(self.parties, self.count), flock_numbers(self.specs)
        self.flocks, self.flocking = np.array([can_flock(spec) for spec in self.specs]), self.column("flocking")
        ranges = [own if flocks and isinstance(own, Wander) else NO_RANGE for own, flocks in zip(stages, self.flocks)]
        self.range_centre = np.asfortranarray([span.centre for span in ranges])
        self.range_radius = np.array([span.radius for span in ranges])
        self.roams = np.array([isinstance(stage, Roam) for stage in stages]) | np.isfinite(self.range_radius)
        self.phases = (self.column("seed", np.int64)[:, None] >> np.array([0, 10, 20]) & 1023) * (math.tau / 1024)
        self.altitudes = self.column("altitudes")
        self.bank, self.pitch, self.least_speed = (
            self.column(f"flight.{name}") * ~self.is_keyed for name in ("bank", "pitch", "least_speed")
        )
        self.is_on_path = np.array([isinstance(stage, FollowPath) for stage in stages])
        self.plans = self.column("planning", bool) & ~self.roams
        self.keeps_to_route = self.plans & ~(self.flocks & self.flies) & (self.least_speed == 0)

        self.pavings = shot.scenery.pavings
        self.max_speed = np.maximum(self.column("speed_scale"), self.pavings.top_speed * self.grounded)
        for index, stage in self.keys.items():
            keyed = lengths(np.diff(stage.places, axis=0)).max(initial=0) / self.dt
            self.max_speed[index] = max(self.max_speed[index], keyed)
        self.longest_push = self.params.collision.push_speed * self.max_speed * self.dt  # on one frame
        moving, self.movers = self.params.moving_obstacles, shot.movers
        self.settled_speed = shot.params.settled_speed * self.max_speed
        # The distance and the frames for which things that move are watched.
        self.sight = 2 * self.radius + moving.horizon * self.max_speed
        self.foresight = math.ceil(moving.standing_horizon * moving.horizon / self.dt)
        self._first_speeds = np.array([spec.speed[0] for spec in self.specs], float)
        self._keyed_speeds = {index: spec.speed for index, spec in enumerate(self.specs) if len(spec.speed) > 1}

        body = cache(Capsule)  # agents of one size share a body, and through it a planner
        self._still_terrains = [shot.scenery.terrain(spec.max_slope) for spec in self.specs]
        self.bodies = [
            body(terrain, spec.radius, spec.height, spec.step_height, spec.grounded, spec.flies)
            for spec, terrain in zip(self.specs, self._still_terrains)
        ]
        self.terrains, self.tiles = (
            masks_of(self._still_terrains),
            masks_of([own.tiles for own in self.bodies]),
        )
        self.least_tile_room = np.array([own.least_tile_room for own in self.bodies])
        self.ramp_length = np.array([own.support.ramp_length for own in self.bodies]) * self.grounded
        self._planners = lru_cache(CACHE_SIZE)(shot.size_classes.own_planner)
        self._keyed_lines: dict[int, tuple[Capsule, Array, Array]] = {}
        self._joined, self._body_on = lru_cache(CACHE_SIZE)(joined), lru_cache(CACHE_SIZE)(Capsule.on)

    def column(self, name: str, kind: type = float) -> Array:
        return np.array([*map(attrgetter(name), self.specs)], kind)

    def is_avoidance_tick(self, frame: int) -> bool:
        return frame % self.avoidance_period == 0

    def speed_on(self, frame: int) -> Array:
        """The Speed setting, which can be keyed."""
        speeds = self._first_speeds.copy()
        for index, series in self._keyed_speeds.items():
            speeds[index] = at(series, frame)
        return speeds

    def stopping_speeds(self, distance: Array) -> Array:
        """From which each agent comes to rest gently within a distance."""
        return np.minimum(np.sqrt(self.acceleration * distance), distance / self.velocity_lag)

    def planner(self, index: int, body: Capsule) -> Planner:
        spec = self.specs[index]
        return self._planners(body, spec.wall_distance, spec.altitudes)

    def keyed_line(self, index: int, body: Capsule) -> tuple[Array, Array]:
        """An agent's keyed places, led round the scenery, and the distance along them."""
        if index not in self._keyed_lines or self._keyed_lines[index][0] is not body:
            spec, line = self.specs[index], self.keys[index].places
            line = detour_keys(line, body, spec.wall_distance, self.shared_params.grid) if spec.planning else line
            self._keyed_lines[index] = body, line, stations(line)
        return self._keyed_lines[index][1:]

    def still_terrain(self, index: int) -> MeshTerrain:
        return self._still_terrains[index]

    def body_among(self, index: int, solids: tuple[Placed, ...], floors: tuple[Placed, ...]) -> Capsule:
        """An agent's body, with some things that move joined to its scenery."""
        body, still = self.bodies[index], self._still_terrains[index]
        return self._body_on(body, self._joined(still, solids, floors)) if solids or floors else body

    def boxes_round(self, feet: Array, reach: Array) -> tuple[Array, Array]:
        """The low and the high corner of each agent's axis, widened by its reach."""
        high = feet + reach[:, None]
        high[:, 2] += self.height
        return feet - reach[:, None], high


def response_of(agent: AgentSpec, params: AgentParams) -> tuple[float, float]:
    """Its acceleration, and the lag of its velocity. A camera's Smoothing softens both."""
    acceleration, lag = agent.acceleration, params.locomotion.velocity_lag
    if not (agent.camera and (smoothing := agent.camera.smoothing)):
        return acceleration, lag
    gentlest = params.cameras.acceleration * agent.speed_scale / smoothing
    return min(acceleration, gentlest), max(lag, params.cameras.lag_share * smoothing)


def masks_of(values: list[Key]) -> dict[Key, Array]:
    """For each different value, the agents that have it."""
    return {key: np.array([own is key for own in values]) for key in dict.fromkeys(values)}


class Kinematics(NamedTuple):
    """Where the agents are, and how they move."""

    position: Array  # the feet
    velocity: Array
    yaw: Array
    yaw_rate: Array
    bank: Array
    pitch: Array
    lift: Array  # of the body above the feet, on stairs

    def facing(self) -> Array:
        return directions(self.yaw)
