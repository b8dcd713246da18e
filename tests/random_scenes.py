"""Seeded scenes of many kinds. Each is built so that a way exists, so every actor must arrive and touch nothing."""

import itertools
import math
import zlib

import numpy as np
from scenario import Scenario, placement, point

KINDS = {}


class RandomScene(Scenario):
    """`floors` can be stood on, and all other solids must be kept clear of. `goals` are places on the last frame."""

    def __init__(self, kind, seed):
        self.random = np.random.default_rng([zlib.crc32(kind.encode()), seed])
        super().__init__(fps=int(self.random.choice([12, 24, 24, 30, 50])))
        self.floors, self.goals, self.uniform = [], {}, self.random.uniform
        self.is_rough = False  # so the feet may be a step off the ground
        KINDS[kind](self)
        self._turn_all(self.uniform(0, 360))

    def ground(self, solid):
        self.floors.append(solid)
        return solid

    def slab(self, x0, y0, x1, y1, z=0.0, name="Slab"):
        return self.ground(self.box(x0, y0, x1, y1, z, z - 0.2, name))

    def series(self, pose_at):
        """A matrix per frame from a function of seconds that returns a place and degrees."""
        return np.array([placement(*pose_at(frame / self.fps)) for frame in range(self.frame_count)])

    def person(self, at, to, aboard=None, **settings):
        """With `aboard`, the goal goes along with that solid."""
        height = self.uniform(1.2, 2.0)
        body = {"radius": self.uniform(0.2, 0.38), "height": height, "speed": self.uniform(1.1, 2.0)}
        return self._with_goal(self.agent(at, self.uniform(0, 360), **body | settings), to, aboard)

    def driver(self, at, heading, to, aboard=None, **settings):
        return self._with_goal(self.car(at, heading, **{"speed": self.uniform(5, 10)} | settings), to, aboard)

    def clutter(self, low, high, count, lane, room, size=1.0, z=0.0):
        """Boxes, posts and sheets, none of which comes within `room` of the line `lane`."""
        legs = [np.linspace(a, b, 60) for a, b in itertools.pairwise(np.array(lane, float)[:, :2])]
        line, things = np.concatenate(legs), []
        for x, y in self.uniform(low, high, (count, 2)):
            dx, dy, top = self.uniform((0.02, 0.02, 0.6), (0.7 * size, 0.7 * size, 2.5))
            if np.linalg.norm(line - (x, y), axis=1).min() > room + math.hypot(dx, dy):
                shape = self.random.integers(3)
                thing = self.post(0, 0, dx, top) if shape == 0 else None
                thing = self.wall((-dx, -dy), (dx, dy), top=top) if shape == 1 else thing
                things.append(thing or self.box(-dx, -dy, dx, dy, top))
                things[-1].matrix = placement((x, y, z), self.uniform(0, 360))
        return things

    def _with_goal(self, actor, to, aboard):
        places = (aboard.keys @ (*point(to), 1))[:, :3] if aboard else point(to)
        self.goals[actor] = places[-1] if aboard else places
        if "via" not in actor.settings:
            actor.settings["to"] = places
        return actor

    def _turn_all(self, degrees):
        rotation, matrix = self.turn(degrees), placement(degrees=degrees)
        for solid in self.solids:
            solid.keys = None if solid.keys is None else matrix @ solid.keys @ matrix.T
        for actor in self.goals:
            self.goals[actor] = rotation @ self.goals[actor]
            if "via" in actor.settings:
                actor.settings["via"] = [rotation @ point(own) for own in actor.settings["via"]]
            else:
                actor.settings["to"] = actor.settings["to"] @ rotation.T


def kind(build):
    KINDS[build.__name__] = build
    return build


def eased(seconds, start, duration):
    return (1 - math.cos(math.pi * np.clip((seconds - start) / duration, 0, 1))) / 2


def winding_lane(scene, length, sway):
    return np.column_stack([np.linspace(0, length, 4), scene.uniform(-sway, sway, 4)])


def flight_of_stairs(scene, x, y, rise, half_width):
    """Upward along X. Returns where it ends."""
    count = math.ceil(rise / scene.uniform(0.12, 0.17))
    tread, lean = scene.uniform(0.25, 0.4), scene.random.choice([0, 0.02, -0.02])
    outline = [(x + i * tread + lean * up, (i + up) * rise / count) for i in range(count) for up in (0, 1)]
    outline.append((x + count * tread, rise))
    is_open = scene.random.random() < 0.3
    faces = [(2 * i, 2 * i + 2, 2 * i + 3, 2 * i + 1) for i in range(len(outline) - 1) if i % 2 or not is_open]
    scene.ground(scene.mesh([(at, y + side * half_width, z) for at, z in outline for side in (-1, 1)], faces, "Stairs"))
    scene.is_rough = True
    return x + count * tread


@kind
def furnished_room(scene):
    scene.last(35)
    lane = winding_lane(scene, 12, 3)
    scene.slab(-2, -5, 14, 5)
    scene.clutter((-2, -5), (14, 5), 90, lane, 0.5)
    scene.person(lane[0], lane[-1])


@kind
def plank_bridge(scene):
    scene.last(22)
    is_car, gap, y = scene.random.random() < 0.4, scene.uniform(0.002, 0.025), scene.uniform(-1, 1)
    half, edges = 2.2 if is_car else scene.uniform(0.5, 1.2), np.arange(4, 10, scene.uniform(0.1, 0.4))
    scene.slab(-16, -9, 4 - gap, 9), scene.slab(edges[-1], -9, 32, 9)
    for start, end in itertools.pairwise(edges):
        scene.slab(start, y - half, end - gap, y + half, scene.uniform(-0.003, 0.003), "Plank")
    if is_car:
        scene.driver((-10, scene.uniform(-2, 2)), 0, (24, scene.uniform(-2, 2)))
    else:
        scene.person((1, scene.uniform(-3, 3)), (13, scene.uniform(-3, 3)))


@kind
def scanned_floor(scene):
    """Noise of up to a centimetre, and pinholes."""
    scene.last(12)
    xs, ys, noise = np.arange(-1, 6, 0.06), np.arange(-1, 1, 0.06), scene.uniform(0, 0.01)
    floor = scene.ground(scene.terrain(lambda x, y: 0.03 * x + scene.uniform(-noise, noise), xs, ys))
    floor.triangles = floor.triangles[scene.random.random(len(floor.triangles)) > 0.01]
    scene.person((0, 0), (5, scene.uniform(-0.4, 0.4), 0.15))


@kind
def two_storeys(scene):
    """Up or down a flight with no rails, and round a hole in the upper floor."""
    scene.last(60)
    rise, y = scene.uniform(2.4, 3.2), scene.uniform(-2, 2)
    scene.slab(-4, -7, 22, 7)
    x = flight_of_stairs(scene, 3, y, rise, scene.uniform(0.55, 1.2))
    for x0, y0, x1, y1 in ((0, -4, 1.5, 4), (1.5, -4, 3.5, -2), (1.5, 2, 3.5, 4), (3.5, -4, 6, 4)):
        scene.slab(x + x0, y0, x + x1, y1, rise)
    ends = [(scene.uniform(0, 16), scene.random.choice([-5.5, 5.5])), (x + 5, scene.uniform(-3, 3), rise)]
    scene.person(*scene.random.permutation([point(own) for own in ends]), speed=scene.uniform(1.4, 2))


@kind
def waypoint_overhead(scene):
    scene.last(75)
    rise = scene.uniform(2.4, 3.2)
    scene.slab(-4, -7, 22, 7)
    x = flight_of_stairs(scene, 3, 0, rise, 1)
    scene.slab(x, -3, x + 4, 3, rise)
    above, end = (x + 2, scene.uniform(-2, 2), rise), (x + 2, -5)
    scene.person((x + 2, 5), end, via=[above, end], speed=scene.uniform(1.5, 2))


@kind
def crossing_traffic(scene):
    """Thin or thick, from a crawl to 2.5 m in a frame. All of it leaves, so waiting always works."""
    scene.last(32)
    scene.ground(scene.floor())
    walker = scene.person((0, 0), (15, 0), use_planning=bool(scene.random.integers(2)))
    for x in (4, 7.5, 11):
        dx, dy = scene.random.choice([0.01, 0.2, 0.7], 2)
        speed = math.exp(scene.uniform(-0.7, 4.1)) * scene.random.choice([-1, 1])
        meets = x / walker.settings["speed"] + scene.uniform(0, 1.5)
        crosser = scene.box(-dx, -dy, dx, dy, scene.random.choice([0.15, 2.0]), name="Crosser")
        crosser.role = "OBSTACLE"
        crosser.keys = scene.series(lambda t, x=x, v=speed, t0=meets: ((x, np.clip(v * (t - t0), -30, 30)), 0))


@kind
def revolving_door(scene):
    scene.last(70)
    radius, wings = scene.uniform(1.9, 2.4), int(scene.random.integers(3, 5))
    rate, phase = scene.uniform(12, 24) * scene.random.choice([-1, 1]), scene.uniform(0, 120)
    scene.slab(-4, -5, 16, 5)
    for side in (1, -1):
        angles = np.radians(np.linspace(45, 135, 7))
        scene.wall(*zip(6 + (radius + 0.1) * np.cos(angles), side * (radius + 0.1) * np.sin(angles)))
        scene.wall((6, side * (radius + 0.1)), (6, side * 5))
    for wing in range(wings):
        leaf = scene.box(0, -0.02, radius, 0.02, 2.3, name="Wing")
        leaf.keys = scene.series(lambda t, own=wing: ((6, 0), phase + rate * t + 360 * own / wings))
    for number in range(scene.random.integers(1, 4)):
        scene.person((-1.5 * number, scene.uniform(-3, 3)), (12, 2.5 * number - 2.5))


def under_way(scene):
    speed, turning, heave = scene.uniform(2, 9), scene.uniform(-25, 25), scene.uniform(0, 0.4)
    return scene.series(
        lambda t: ((speed * t, 6 - 6 * math.cos(t / 4), heave * math.sin(t)), turning * math.sin(t / 4))
    )


@kind
def people_on_a_ship(scene):
    scene.last(35)
    lane, deck = winding_lane(scene, 12, 2), scene.slab(-2, -4, 14, 4, name="Deck")
    deck.keys = under_way(scene)
    for thing in scene.clutter((0, -4), (12, 4), 25, lane, 1.0):
        thing.keys = deck.keys
    scene.person(lane[0], lane[-1], deck)
    if scene.random.integers(2):
        scene.person(lane[-1], lane[0], deck)


@kind
def car_on_a_ship(scene):
    scene.last(20)
    lane, deck = winding_lane(scene, 36, 1.5), scene.slab(-8, -9, 44, 9, name="Deck")
    deck.keys = under_way(scene)
    for thing in scene.clutter((6, -9), (30, 9), 14, lane, 2.6, size=2):
        thing.keys = deck.keys
    scene.driver(lane[0], 0, lane[-1], deck)


@kind
def turntable(scene):
    """Level with the floor round it, or in a pit of its own."""
    scene.last(30)
    radius, rate = scene.uniform(2, 3.5), scene.uniform(-12, 12)
    angles = np.arange(32) * math.tau / 32
    disc = scene.ground(scene.prism(list(zip(radius * np.cos(angles), radius * np.sin(angles))), -0.1, 0.02, "Disc"))
    disc.keys = scene.series(lambda t: ((6, 0), rate * t))
    if scene.random.integers(2):
        scene.slab(-2, -6, 14, 6)
    else:
        scene.slab(-2, -2, 6.8 - radius, 2), scene.slab(5.2 + radius, -2, 14, 2)
    scene.is_rough = True
    scene.person((0, scene.uniform(-1, 1)), (12, scene.uniform(-1, 1)))


@kind
def lift(scene):
    """The walker starts in it, and its goal is on the floor at which it stops."""
    scene.last(25)
    rise, start, duration = scene.uniform(-6, 6), scene.uniform(0, 2), scene.uniform(3, 7)
    rise += math.copysign(2.5, rise)
    cabin = scene.slab(-1, -1, 1, 1, name="Lift")
    cabin.keys = scene.series(lambda t: ((0, 0, rise * eased(t, start, duration)), 0))
    scene.slab(1.02, -3, 9, 3, rise)
    scene.person(scene.uniform(-0.4, 0.4, 2), (7, scene.uniform(-2, 2), rise))


@kind
def ferry(scene):
    """A car and a walker start on it, and their goals are on the far bank."""
    scene.last(40)
    width, duration = scene.uniform(25, 50), scene.uniform(8, 14)
    deck = scene.slab(-7, -4, 7, 4, name="Ferry")
    deck.keys = scene.series(lambda t: ((width * eased(t, 0, duration), 0), 0))
    scene.slab(width + 7.02, -15, width + 45, 15)
    scene.driver((scene.uniform(-3, 0), -1.5), 0, (width + 32, scene.uniform(-7, 0)))
    scene.person((2, 2.5), (width + 13, 6))


@kind
def car_and_crossers(scene):
    scene.last(35)
    scene.ground(scene.floor())
    car = scene.driver((0, 0), 0, (60, 0), use_planning=bool(scene.random.integers(2)))
    for x in (22, 42):
        dx, dy = scene.uniform(0.1, 2, 2)
        speed, meets = (
            scene.uniform(1, 14) * scene.random.choice([-1, 1]),
            x / car.settings["speed"] + scene.uniform(0, 3),
        )
        crosser = scene.box(-dx, -dy, dx, dy, scene.random.choice([0.15, 2.0]), name="Crosser")
        crosser.role = "OBSTACLE"
        crosser.keys = scene.series(lambda t, x=x, v=speed, t0=meets: ((x, np.clip(v * (t - t0), -40, 40)), 0))


@kind
def crowd_and_trolley(scene):
    """People swap sides across the way of something that goes to and fro, and then stops off it."""
    scene.last(40)
    scene.ground(scene.floor())
    period, phase = scene.uniform(10, 20), scene.uniform(0, math.tau)
    trolley = scene.box(-0.5, -0.9, 0.5, 0.9, 1.2, name="Trolley")
    trolley.keys = scene.series(lambda t: ((0, 5 * math.sin(phase + math.tau * t / period) + 20 * eased(t, 20, 10)), 0))
    count = int(scene.random.integers(3, 9))
    for number, row in enumerate(scene.random.permutation(count)):
        side = (-1) ** number
        scene.person((-5 * side, 1.6 * (number - count / 2)), (7 * side, 1.6 * (row - count / 2)))


@kind
def runner_in_a_room(scene):
    scene.last(12)
    lane = winding_lane(scene, 12, 3)
    scene.slab(-2, -5, 14, 5)
    scene.clutter((-2, -5), (14, 5), 110, lane, 0.5)
    scene.person(lane[0], lane[-1], speed=scene.uniform(3, 8))


@kind
def fallen_poles(scene):
    """Each slopes through the height that can just be stepped over. The way round all of them is free."""
    scene.last(25)
    scene.slab(-2, -4, 12, 4)
    for x in (2, 4, 6, 8):
        pole, tilt = scene.ground(scene.box(-0.04, -2, 0.04, 2, 0.04, -0.04, "Pole")), scene.uniform(0.02, 0.2)
        pole.matrix = placement((x, 0, scene.uniform(0.15, 0.3)), scene.uniform(-25, 25))
        pole.matrix[:3, :3] = pole.matrix[:3, :3] @ np.array(
            [(1, 0, 0), (0, math.cos(tilt), -math.sin(tilt)), (0, math.sin(tilt), math.cos(tilt))]
        )
    scene.is_rough = True
    scene.person((0, scene.uniform(-1, 1)), (10, scene.uniform(-1, 1)))


@kind
def narrow_passage(scene):
    """A fifth wider than the walker."""
    scene.last(18)
    scene.slab(-2, -4, 10, 4)
    half = 1.2 * scene.person((0, 0), (8, scene.uniform(-3, 3))).settings["radius"]
    depth, at = scene.uniform(0.02, 1.5), placement((3, scene.uniform(-2, 2)), scene.uniform(-12, 12))
    scene.box(0, half, depth, 9).matrix = scene.box(0, -9, depth, -half).matrix = at


@kind
def swinging_door(scene):
    """It swings open and shut a few times, and then stays open."""
    scene.last(28)
    width, period, wide = scene.uniform(1.1, 1.7), scene.uniform(1.5, 5), scene.random.choice([-100, 100])
    scene.slab(-2, -4, 12, 4)
    scene.wall((5, -4), (5, 0)), scene.wall((5, width), (5, 4))
    door, swings = scene.box(-0.02, 0, 0.02, width, 2.1, name="Door"), scene.random.choice([0.5, 1.5, 2.5])
    door.keys = scene.series(lambda t: ((5, 0), wide * math.sin(math.pi * min(t / period, swings)) ** 2))
    scene.person((0, scene.uniform(-2, 2)), (10, scene.uniform(-2, 2)))


@kind
def cars_meet_on_a_square(scene):
    """Nearly head-on, so that their ways cross at a shallow angle."""
    scene.last(22)
    scene.ground(scene.floor())
    for number in range(2):
        degrees = 180 * number + scene.uniform(-8, 8)
        way = placement(degrees=degrees)[:2, 0]
        scene.driver(-15 * way, degrees + scene.uniform(-50, 50), 26 * way)


@kind
def cars_meet_in_a_street(scene):
    """Both are in the middle of it, and there is room for two."""
    scene.last(24)
    scene.ground(scene.floor())
    half = scene.uniform(2.7, 5)
    for side in (-1, 1):
        scene.box(-60, side * half, 60, side * (half + 0.3))
        y = scene.uniform(-0.5, 0.5)
        scene.driver((25 * side, y), 90 + 90 * side, (-35 * side, y), speed=scene.uniform(5, 12))


@kind
def cars_cross_a_square(scene):
    scene.last(40)
    scene.ground(scene.floor())
    count = int(scene.random.integers(3, 5))
    for number in range(count):
        degrees = 360 * number / count + scene.uniform(-15, 15)
        way = placement(degrees=degrees)[:2, 0]
        scene.driver(-16 * way, degrees + scene.uniform(-40, 40), 27 * way)
