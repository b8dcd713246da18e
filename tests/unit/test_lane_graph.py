"""Roads in, lanes and trips out, as plain data."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenario import lane_graph, placement, point, road

from obstacle_avoid.navigation.streets.lane_lines import LaneLiner
from obstacle_avoid.navigation.streets.signal_plans import junction_near, node_places, signal_plan
from obstacle_avoid.navigation.streets.stop_lines import Signal, stop_lines_of
from obstacle_avoid.navigation.streets.trips import ends_for, roaming_trip, shortest_trip, starts_for

MAIN = road((-100, 0), (100, 0))
RADIUS = 4.0


def junctions(graph):
    return sorted(tuple(at[:2].round().tolist()) for node, at in node_places(graph).items() if graph.is_junction(node))


def trip_of(graph, start, heading, goal):
    starts = starts_for(graph, point(start), math.radians(heading))
    return shortest_trip(graph, starts[0], ends_for(graph, point(goal))) if starts else None


def line_of(graph, trip):
    return (
        LaneLiner(graph, trip, RADIUS / graph.params.lock_share, RADIUS / graph.params.hairpin_lock_share)
        .line(0.5)
        .points
    )


def y_at(line, x):
    return line[np.abs(line[:, 0] - x).argmin(), 1]


def grid(size=3, block=60):
    span = (size - 1) * block
    return [road((0, at)[::turn], (span, at)[::turn]) for at in range(0, span + 1, block) for turn in (1, -1)]


@pytest.mark.parametrize(
    ("other", "found"),
    [
        pytest.param([(20, -50), (20, 50)], [(20, 0)], id="crossing"),
        pytest.param([(20, 0), (20, 50)], [(20, 0)], id="meeting"),
        pytest.param([(20, 2.5), (20, 50)], [(20, 0)], id="ending short, on the carriageway"),
        pytest.param([(20, -3), (20, 50)], [(20, 0)], id="overshooting"),
        pytest.param([(20, 6), (20, 50)], [], id="ending beside it"),
        pytest.param([(20, -50, 5), (20, 50, 5)], [], id="bridge"),
        pytest.param([(20, -50, 9), (20, 0, 0.2), (20, 50, -9)], [(20, 0)], id="crossing on a slope"),
        pytest.param([(-100, 8), (100, 8)], [], id="alongside"),
        pytest.param([(100, 0), (150, 30)], [], id="going on"),
    ],
)
def test_junctions_are_where_roads_meet_at_one_height(other, found):
    assert junctions(lane_graph(MAIN, road(*other))) == found


def test_a_road_that_crosses_itself_has_a_junction():
    assert junctions(lane_graph(road((-50, 0), (30, 0), (30, 30), (0, 30), (0, -50)))) == [(0, 0)]


@pytest.mark.parametrize("kerb", [-1, 1])
def test_lanes_lie_centred_on_the_curve_and_on_the_driving_side(kerb):
    along, back = lane_graph(road((0, 0), (50, 0), lanes=2, lanes_back=1), kerb=kerb).carriageways
    found = [way.point_at(9, way.offset(lane))[1] for way in (along, back) for lane in range(way.lanes)]
    assert found == pytest.approx([3.5 * kerb, 0, -3.5 * kerb])


def test_a_one_way_road_is_gone_round():
    ring = road((0, 0), (0, 40), (-60, 40), (-60, 0))
    graph = lane_graph(road((-100, 0), (-60, 0)), road((0, 0), (-60, 0), lanes_back=0), road((0, 0), (50, 0)), ring)
    assert line_of(graph, trip_of(graph, (-90, -1.75), 0, (40, -1.75)))[:, 1].max() > 38
    assert line_of(graph, trip_of(graph, (40, 1.75), 180, (-90, 1.75)))[:, 1].max() < 2


def test_there_is_no_trip_against_a_one_way_road_or_onto_a_bridge():
    assert trip_of(lane_graph(road((-100, 0), (100, 0), lanes_back=0)), (0, 0), 0, (-50, 0)) is None
    assert trip_of(lane_graph(MAIN, road((20, -50, 5), (20, 50, 5))), (0, -1.75), 0, (21.75, 40, 5)) is None


@pytest.mark.parametrize("kerb", [-1, 1])
@pytest.mark.parametrize("turn", [-1, 1])
def test_the_lane_is_chosen_for_the_turn(kerb, turn):
    graph = lane_graph(road((-200, 0), (50, 0), lanes=3, lanes_back=0), road((0, -80), (0, 80)), kerb=kerb)
    line = line_of(graph, trip_of(graph, (-190, 0), 0, (-1.75 * turn * kerb, 60 * turn)))
    assert (y_at(line, -170), y_at(line, -20)) == pytest.approx((0, 3.5 * turn), abs=0.1)


def test_a_road_cut_into_tiny_pieces_is_driven_as_one():
    cuts = [-100, -20, -19.74, -19.4, -15, 0, 0.26, 100]
    graph = lane_graph(*(road((a, 0), (b, 0)) for a, b in itertools.pairwise(cuts)))
    assert line_of(graph, trip_of(graph, (-90, -1.75), 0, (90, -1.75)))[:, 1] == pytest.approx(-1.75, abs=0.01)


def test_one_who_enters_a_roundabout_gives_way_and_one_on_it_does_not():
    ring = [(15 * math.cos(angle), 15 * math.sin(angle)) for angle in np.linspace(0, math.tau, 37)]
    graph = lane_graph(road(*ring, lanes_back=0), road((-80, 0), (-15, 0)), road((15, 0), (80, 0)))
    ways = trip_of(graph, (-70, -1.75), 0, (70, -1.75)).carriageways
    assert [graph.gives_way(*pair) for pair in itertools.pairwise(ways)] == [True, False]


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([-1, 1]))
def test_a_line_through_any_town_is_drivable_and_on_the_roads(seed, kerb):
    random = np.random.default_rng(seed)
    turn = placement(degrees=random.uniform(0, 360))[:2, :2]
    corners = (np.mgrid[:3, :3].T * 60 + random.uniform(-12, 12, (3, 3, 2))) @ turn
    counts = random.integers(1, 3, 6).tolist()
    roads = [
        road(*own, lanes=count, lanes_back=count) for own, count in zip([*corners, *corners.swapaxes(0, 1)], counts)
    ]
    graph = lane_graph(*roads, kerb=kerb)
    way = graph.carriageways[random.integers(len(graph.carriageways))]
    ahead = way.way_at(20)
    start = starts_for(graph, way.point_at(20, way.offset(0)), math.atan2(ahead[1], ahead[0]))[0]
    line = line_of(graph, roaming_trip(graph, start, random))[:, :2]

    steps = np.diff(line, axis=0)
    bends = np.diff(np.unwrap(np.arctan2(steps[:, 1], steps[:, 0]))) / np.linalg.norm(steps[1:], axis=1)
    assert np.abs(bends).max() < 1 / RADIUS
    overhangs = []
    for own in roads:
        for a, b in itertools.pairwise(own.points[:, :2]):
            nearest = a + np.clip((line - a) @ (b - a) / math.dist(a, b) ** 2, 0, 1)[:, None] * (b - a)
            overhangs.append(np.linalg.norm(line - nearest, axis=1) - own.half_width)
    overhangs = np.min(overhangs, axis=0)
    is_at_corner = np.linalg.norm(line[:, None] - corners.reshape(-1, 2), axis=2).min(axis=1) < 20
    assert overhangs[~is_at_corner].max() < -1
    assert overhangs.max() < 1.75  # the kerb of a sharp corner has no radius, and the line has


@settings(max_examples=25)
@given(st.integers(0, 1), st.integers(0, 2), st.integers(0, 1))
def test_a_trip_through_a_grid_is_the_shortest(column, row, first_row):
    graph = lane_graph(*grid(4))
    trip = trip_of(graph, (30, 60 * first_row - 1.75), 0, (90 + 60 * column, 60 * row - 1.75))
    assert sum(own.length for own in trip.carriageways) == pytest.approx(60 * (2 + column + abs(row - first_row)))


def test_a_wanderer_keeps_out_of_dead_ends():
    graph = lane_graph(*grid(), road((60, 0), (60, -40)), road((120, 60), (170, 60)))
    start = starts_for(graph, point((30, -1.75)), 0)[0]
    trips = [roaming_trip(graph, start, np.random.default_rng(seed)) for seed in range(30)]
    ways = {own for trip in trips for own in trip.carriageways}
    assert len(ways) > 20
    assert not any(graph.is_dead_end(own.end) for own in ways)


@pytest.mark.parametrize("kerb", [-1, 1])
@pytest.mark.parametrize(("radius", "takes_it"), [(6, True), (14, False)])
def test_a_long_vehicle_goes_round_a_block_rather_than_over_a_corner(kerb, radius, takes_it):
    graph = lane_graph(*grid(), kerb=kerb)
    start, ends = (
        starts_for(graph, point((30, 60 + 1.75 * kerb)), 0)[0],
        ends_for(graph, point((60 - 1.75, 60 + 30 * kerb))),
    )
    trips = [roaming_trip(graph, start, np.random.default_rng(seed), radius) for seed in range(10)]
    for some in ([shortest_trip(graph, start, ends, radius)], trips):
        turns = [graph.onward[a][b] for trip in some for a, b in itertools.pairwise(trip.carriageways[:5])]
        assert any(turn * kerb > 1 for turn in turns) == takes_it


@given(st.floats(25, 155), st.sampled_from([0, -60]))
def test_added_signals_stand_off_the_roads_and_each_stops_its_own_arm(degrees, start):
    way = placement(degrees=degrees)[:2, 0]
    graph = lane_graph(MAIN, road(way * start, way * 60))
    posts, _ = signal_plan(graph, junction_near(graph, point((0, 0))), 10, 2)
    assert all(graph.overhang(tuple(own.position)) > -0.15 for own in posts)
    signals = [Signal("", *own[:3], np.ones(1), own.is_for_people, not own.is_for_people) for own in posts]
    for_cars, for_people = stop_lines_of(signals, graph, graph.params)
    assert (len(for_cars), len(for_people)) == ((4, 8) if start else (3, 6))
    assert all(own.way @ own.signal.facing < -0.99 for own in (*for_cars, *for_people))
    assert len({own.green for own in posts if not own.is_for_people}) == 2


@pytest.mark.parametrize("arms", [(0, 90, 180, 270), (0, 100, 180), (0, 120, 240), (10, 75, 150, 220, 290)])
def test_no_two_signals_whose_traffic_crosses_are_green_together(arms):
    graph = lane_graph(*(road((0, 0), placement(degrees=own)[:2, 0] * 60) for own in arms))
    posts, cycle = signal_plan(graph, junction_near(graph, point((9, 9))), 10, 2)
    for_cars = [own for own in posts if not own.is_for_people]
    assert len(for_cars) == len(arms)
    assert all(0 <= own.green[0] < own.green[1] <= cycle - 2 for own in posts)
    for car, other in itertools.product(for_cars, posts):
        if other is not car and other.green[0] < car.green[1] + 2 and car.green[0] < other.green[1] + 2:
            arm = other.position - other.is_for_people * (other.position @ other.facing) * other.facing
            arm /= np.linalg.norm(arm)
            assert arm @ car.facing < 0.8 if other.is_for_people else other.facing @ car.facing < -0.8


@pytest.mark.parametrize("kerb", [-1, 1])
@pytest.mark.parametrize(("lanes", "median"), [(2, 2.0), (3, 0.0), (3, 3.0)])
def test_a_u_turn_on_a_divided_road_is_one_bend_into_the_lane_at_the_kerb(kerb, lanes, median):
    y, one_way = kerb * (lanes * 3.5 + median) / 2, {"lanes": lanes, "lanes_back": 0}
    out, back = road((-150, y), (50, y), **one_way), road((50, -y), (-150, -y), **one_way)
    graph, outer = lane_graph(out, back, road((0, -40), (0, 40)), kerb=kerb), y + kerb * (lanes - 1) * 1.75
    line = line_of(graph, trip_of(graph, (-140, outer), 0, (-140, -outer)))
    steps = np.diff(line[line[:, 0] > -20], axis=0)
    assert np.abs(np.diff(np.unwrap(np.arctan2(steps[:, 1], steps[:, 0])))).sum() < math.radians(215)
    assert y_at(line[line[:, 1] * kerb < 0], -20) == pytest.approx(-outer, abs=0.2)
