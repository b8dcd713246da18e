"""Shots built from plain arrays, with no Blender scene. The defaults are those that the add-on fits to a model."""

import hashlib
import itertools
import math
import struct
from dataclasses import dataclass, field

import numpy as np

from obstacle_avoid.collision.chassis import Footprint
from obstacle_avoid.collision.joined import joined
from obstacle_avoid.collision.meshes import PLAIN, Mesh, Paving, Piece
from obstacle_avoid.collision.movers import Track
from obstacle_avoid.collision.moving_scenery import MovingScenery
from obstacle_avoid.collision.terrain import Scenery
from obstacle_avoid.navigation.streets.lane_graph import LaneGraph
from obstacle_avoid.navigation.streets.params import StreetParams
from obstacle_avoid.navigation.streets.roads import Road, sections_of
from obstacle_avoid.navigation.streets.stop_lines import Signal, stop_lines_of
from obstacle_avoid.sim.itinerary import (
    Beside,
    FollowKeys,
    FollowPath,
    GoTo,
    GoToNearest,
    Roam,
    Stop,
    Tour,
    Visit,
    Wait,
    Wander,
)
from obstacle_avoid.sim.outcomes import outcomes_of
from obstacle_avoid.sim.shot import (
    NO_CUES,
    AgentSpec,
    CarSpec,
    Cues,
    FlightSpec,
    SensorSpec,
    Shot,
    SpringSpec,
    Streets,
    WheelSpec,
)
from obstacle_avoid.sim.simulation import Simulation

FIRST_FRAME = 1
CAR = Footprint(nose=3.55, tail=0.85, half_width=0.9, height=1.45, wheelbase=2.7, half_track=0.8, step_height=0.21)
CAR_WHEELS = tuple(WheelSpec(ahead, left, 0.35, 0.35) for ahead in (2.7, 0.0) for left in (0.8, -0.8))


def point(at):
    return np.array((*at, 0)[:3], float)


def placement(at=(0, 0), degrees=0):
    cos, sin, matrix = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), np.eye(4)
    matrix[:2, :2], matrix[:3, 3] = [(cos, -sin), (sin, cos)], point(at)
    return matrix


def keys(*stops):
    """A place per frame from (frame, place) stops, with straight lines between them."""
    frames, places = zip(*stops)
    every = np.arange(FIRST_FRAME, frames[-1] + 1)
    return np.column_stack([np.interp(every, frames, axis) for axis in np.transpose([point(at) for at in places])])


def curve(points, cyclic=False):
    return FollowPath(np.array([point(at) for at in points]), cyclic)


def circle(centre, radius, start=0):
    """Anticlockwise, from `start` degrees."""
    angles = math.radians(start) + np.arange(288) * math.tau / 288
    return curve(point(centre) + radius * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]), cyclic=True)


def road(*points, lanes=1, lanes_back=1, speed_limit=math.inf):
    return Road("Road", np.array([point(at) for at in points]), lanes, lanes_back, 3.5, speed_limit)


def lane_graph(*roads, kerb=-1):
    """By default, traffic keeps right."""
    return LaneGraph(sections_of(roads, StreetParams()), kerb, StreetParams())


@dataclass(eq=False)
class Solid:
    name: str
    vertices: np.ndarray
    triangles: np.ndarray
    role: str = "AUTO"
    matrix: np.ndarray = field(default_factory=placement)
    paving: Paving = PLAIN
    keys: np.ndarray | None = None  # a shift or a matrix per frame, which makes it a mover

    def mesh(self):
        digest = hashlib.sha256(self.vertices.tobytes() + self.triangles.tobytes()).digest()
        return Mesh(self.vertices, self.triangles, digest)

    def matrix_on(self, index):
        if self.keys is None:
            return self.matrix
        key = self.keys[min(index, len(self.keys) - 1)]
        return (key if np.ndim(key) == 2 else placement(key)) @ self.matrix


def triangles(*solids, index=0):
    """In the world, `index` frames into the shot."""
    placed = [(solid, solid.matrix_on(index)) for solid in solids]
    return np.concatenate([(own.vertices @ at[:3, :3].T + at[:3, 3])[own.triangles] for own, at in placed])


@dataclass(eq=False)
class Actor:
    name: str
    at: np.ndarray  # an agent's feet, or the ground under a car's middle
    heading: float  # degrees
    settings: dict


class Scenario:
    """Add scenery and actors, `run`, and then ask for their `track` or `matrices`.

    An actor's goal is one of `to` or `beside` (a place, `keys` or another agent), `path`, `keys`, `stops` and
    `wander_radius`. With none of them it keeps going.
    """

    def __init__(self, seconds=10, fps=24):
        self.fps, self.solids, self.agents, self.cars, self.simulation = fps, [], [], [], None
        self.roads, self.signals, self.kerb, self._names = [], [], -1, set()
        self.last(seconds)

    def last(self, seconds):
        self.frame_count = round(seconds * self.fps) + 1

    def _unique(self, name):
        numbered = (f"{name}.{number:03}" if number else name for number in itertools.count())
        self._names.add(name := next(own for own in numbered if own not in self._names))
        return name

    def mesh(self, vertices, faces, name="Mesh"):
        fans = [(face[0], *pair) for face in faces for pair in itertools.pairwise(face[1:])]
        self.solids.append(Solid(self._unique(name), np.array(vertices, "f4"), np.array(fans, "i4")))
        return self.solids[-1]

    def prism(self, outline, bottom, top, name):
        n, vertices = len(outline), [(x, y, z) for z in (bottom, top) for x, y in outline]
        sides = [(i, (i + 1) % n, (i + 1) % n + n, i + n) for i in range(n)]
        return self.mesh(vertices, [*sides, range(n)[::-1], range(n, 2 * n)], name)

    def floor(self, size=200, z=0.0):
        return self.terrain(lambda x, y: z, (-size, size), (-size, size))

    def terrain(self, height, xs, ys):
        n = len(ys)
        faces = [(k, k + n, k + n + 1, k + 1) for i in range(len(xs) - 1) for k in range(i * n, i * n + n - 1)]
        return self.mesh([(x, y, height(x, y)) for x in xs for y in ys], faces, "Floor")

    def box(self, x0, y0, x1, y1, top=2.5, bottom=0.0, name="Box"):
        return self.prism([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], bottom, top, name)

    def post(self, x, y, radius, top=2.5):
        angles = np.arange(16) * math.tau / 16
        return self.prism([(x + radius * math.cos(a), y + radius * math.sin(a)) for a in angles], 0, top, "Post")

    def wall(self, *corners, top=2.5):
        """With no thickness."""
        n, vertices = len(corners), [(x, y, z) for z in (0, top) for x, y in corners]
        return self.mesh(vertices, [(i, i + 1, i + n + 1, i + n) for i in range(n - 1)], "Wall")

    def agent(self, at=(0, 0), heading=0, to=None, name="Agent", **settings):
        self.agents.append(Actor(self._unique(name), point(at), heading, {"to": to, **settings}))
        return self.agents[-1]

    def car(self, at=(0, 0), heading=0, to=None, name="Car", **settings):
        self.cars.append(Actor(self._unique(name), point(at), heading, {"to": to, **settings}))
        return self.cars[-1]

    def road(self, *points, **settings):
        self.roads.append(road(*points, **settings))

    def signal(self, at, facing, red):
        """`red` is a span of seconds."""
        seconds, way = np.arange(self.frame_count) / self.fps, placement(degrees=facing)[:3, 0]
        self.signals.append(
            Signal(self._unique("Signal"), point(at), way, 3.5, (red[0] <= seconds) & (seconds < red[1]))
        )

    def turn(self, degrees):
        """Turn the scenery, the actors and their paths about Z. Returns the rotation."""
        matrix = placement(degrees=degrees)
        for solid in self.solids:
            solid.matrix = matrix @ solid.matrix
        for actor in (*self.agents, *self.cars):
            actor.at, actor.heading = matrix[:3, :3] @ actor.at, actor.heading + degrees
            if path := actor.settings.get("path"):
                actor.settings["path"] = curve(path.points @ matrix[:3, :3].T, path.is_closed)
        return matrix[:3, :3]

    def shot(self):
        def by_name(items):
            return sorted(items, key=lambda own: own.name)

        count, solids = self.frame_count, by_name(self.solids)
        still = [Piece(own.name, own.mesh(), own.matrix, own.role, own.paving) for own in solids if own.keys is None]
        scenery = Scenery(still, np.zeros(3))
        tracks = [
            Track(own.name, own.name, own.role, [own.mesh()] * count, np.array([*map(own.matrix_on, range(count))]))
            for own in solids
            if own.keys is not None
        ]
        movers = MovingScenery(tracks, self.fps)
        agents = [agent_spec(own, scenery, movers, count, **own.settings) for own in by_name(self.agents)]
        cars = [car_spec(own, count, **own.settings) for own in by_name(self.cars)]
        graph = lane_graph(*self.roads, kerb=self.kerb) if self.roads else None
        streets = Streets(graph, *stop_lines_of(self.signals, graph, StreetParams()))
        return Shot(scenery, movers, agents, cars, FIRST_FRAME, count, self.fps, 9.81, streets)

    def start(self):
        self.simulation = Simulation(self.shot())
        return self.simulation

    def run(self):
        """Each actor's entry in the report."""
        self.start()
        return self.finish()

    def finish(self):
        return {name: vars(outcome) for name, outcome in outcomes_of(finished(self.simulation)).items()}

    def motion_of(self, actor):
        """Every array of the Motion that is about the actor, by name."""
        motion = self.simulation.motion
        if actor in self.cars:
            return vars(motion.cars[self.simulation.vehicle_index[actor.name]])
        return {name: rows[:, self.simulation.agent_index[actor.name]] for name, rows in vars(motion.agents).items()}

    def matrices(self, *actors, per_frame=2):
        """By actor, then instant, for a model that faces -Y. Between frames it moves as linear keys would move it."""
        frames = np.arange(self.frame_count)
        instants, found = np.arange(per_frame * frames[-1] + 1) / per_frame, []
        for actor in actors:
            motion = self.motion_of(actor)
            places = motion["matrix"][:, :3] @ (CAR.middle, 0, 0, 1) if actor in self.cars else motion["position"]
            columns = [np.interp(instants, frames, own) for own in (*places.T, np.unwrap(motion["yaw"]))]
            found.append([placement(at, math.degrees(yaw) + 90) for *at, yaw in zip(*columns)])
        return np.array(found[0] if len(actors) == 1 else found)

    def track(self, *actors, per_frame=2):
        return self.matrices(*actors, per_frame=per_frame)[..., :3, 3]


def finished(simulation):
    while not simulation.is_finished:
        simulation.step()
    return simulation


def per_frame(places, count):
    return places[np.minimum(np.arange(count), len(places) - 1)]


def stop(*places, wait=0, wait_variation=0, arrive_frame=None, facing=None):
    """At one place, or at a free one of several. A place may be `keys`."""
    names = [str(np.ravel(at)[:3].tolist()) for at in places]
    targets = tuple(
        GoTo(at if np.ndim(at) == 2 else point(at)[None], facing=radians_of(facing), name=name, label=name)
        for at, name in zip(places, names)
    )
    mark = arrive_frame and arrive_frame - FIRST_FRAME
    return Stop(targets, " ".join(names), wait, wait_variation, mark, is_choice=len(places) > 1)


def radians_of(facing):
    return None if facing is None else np.radians([facing])


def stage_of(
    position,
    yaw,
    count,
    to=None,
    facing=None,
    path=None,
    keys=None,
    wander_radius=None,
    via=(),
    nearest=(),
    beside=None,
):
    """`via` holds waypoints, and `nearest` targets to choose from. Either may be a dict of places by name."""
    if isinstance(beside, Actor):
        return Beside(beside.at[None], size=beside.settings.get("radius", 0.3), actor=beside.name)
    if beside is not None:
        return Beside(per_frame(beside, count), size=0.3)
    if places := via or nearest:
        named = places.items() if isinstance(places, dict) else enumerate(places)
        return (Visit if via else GoToNearest)(tuple(GoTo(point(at)[None], name=str(name)) for name, at in named))
    if isinstance(to, Actor):
        return GoTo(to.at[None], size=to.settings.get("radius", 0.3), actor=to.name)
    if to is not None:
        places = per_frame(to, count) if np.ndim(to) == 2 else point(to)[None]
        return GoTo(places, facing=radians_of(facing), name=str(places[0].tolist()))
    if keys is not None:
        return FollowKeys(per_frame(keys - keys[0] + position, count), np.full(count, yaw))
    return path or (Wander(position, wander_radius) if wander_radius else Roam())


def actor_fields(
    actor, position, count, speed, start_speed=0.0, start_frame=0, use_planning=True, max_slope=None, priority=0, **goal
):
    yaw = math.radians(math.remainder(actor.heading, 360))
    stops, loops = goal.pop("stops", ()), goal.pop("use_loop", False)
    enters, exits, mark, is_hidden = (goal.pop(own, None) for own in ("enters", "exits", "arrive_frame", "is_hidden"))
    stage = Tour(tuple(stops), loops) if stops else stage_of(position, yaw, count, **goal)
    cues = Cues(enters and enters - FIRST_FRAME, bool(exits), mark and mark - FIRST_FRAME, is_hidden)
    return {
        "name": actor.name,
        "position": position,
        "yaw": yaw,
        "itinerary": (Wait(start_frame - FIRST_FRAME), stage) if start_frame else (stage,),
        "cues": cues if enters or exits or mark or is_hidden is not None else NO_CUES,
        "speed": np.array([speed], float),
        "start_speed": start_speed,
        "planning": use_planning,
        "max_slope": max_slope or math.radians(50),
        "priority": priority,
        "seed": struct.unpack("8I", hashlib.sha256(f"0 {actor.name}".encode()).digest())[0],
    }


def agent_spec(actor, scenery, movers, count, radius=0.3, height=1.8, movement="WALK", altitudes=None, **settings):
    flies, walking = movement == "FLY", 1.4 * height / 1.8
    speed = settings.pop("speed", walking * (5 if flies else 1))
    fitted = {
        "acceleration": 1.5 * max(speed, walking),
        "step_height": 0.15 * height,
        "stair_pace": 0.5,
        "wall_distance": radius,
        "personal_space": min(max(0.28 * height, radius), 2.5 * radius),
        "urgency": 0.5,
        "side": -1,
        "turn_speed": math.radians(270),
        "look_ahead": 0.7 + 90 / 270,
    }
    fitted = {name: settings.pop(name, value) for name, value in fitted.items()}
    fitted["camera"], fitted["flocking"] = settings.pop("camera", None), settings.pop("flocking", 0.0)
    leans = flies and not fitted["camera"]
    fitted["flight"] = FlightSpec(
        *(settings.pop(own, leans * 1.0) for own in ("bank", "pitch")), settings.pop("least_speed", 0.0)
    )
    (x, y, z), terrain = actor.at.tolist(), scenery.terrain(settings.get("max_slope", math.radians(50)))
    terrain = joined(terrain, (), movers.floors_near(0, actor.at, height, radius, terrain.max_slope))
    ground = None if flies or "keys" in settings else terrain.ground(x, y, z + fitted["step_height"], z - height)
    return AgentSpec(
        **actor_fields(actor, point((x, y, ground.z if ground else z)), count, speed, **settings),
        **fitted,
        radius=radius,
        height=height,
        flies=flies,
        grounded=ground is not None,
        altitudes=altitudes or (-math.inf, math.inf),
    )


def car_spec(actor, count, speed=8.0, sensor_length=12.0, sensor_height=1.6 * CAR.step_height, **settings):
    fitted = {"acceleration": 3.0, "braking": 4.0, "cornering": 4.5, "wall_distance": 0.8 * CAR.half_width}
    fitted |= {"time_gap": 1.1, "overtakes": False, "trailers": ()}
    fitted = {name: settings.pop(name, value) for name, value in fitted.items()}
    rear_axle = placement(actor.at, actor.heading)[:3] @ (-CAR.middle, 0, 0, 1)
    return CarSpec(
        **actor_fields(actor, rear_axle, count, speed, **settings),
        **fitted,
        footprint=CAR,
        wheels=CAR_WHEELS,
        sensors=SensorSpec(sensor_length, math.radians(30), CAR.nose, CAR.half_width, sensor_height),
        springs=SpringSpec(1.4, 0.45, 1.0),
        max_steer=math.radians(35),
        steer_speed=math.radians(90),
    )
