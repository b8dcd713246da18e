"""Animated scenery that no actor can meet is left out, which changes nothing, and too much of it is refused."""

import bpy
import numpy as np
import pytest
from building import add, agent, bake, box, car, floor, key, last, mesh_data

import obstacle_avoid
from obstacle_avoid.blender.preview import PreviewSession
from obstacle_avoid.blender.read import limits, reach
from obstacle_avoid.blender.read.shot import read
from obstacle_avoid.blender.roles import actors_in
from obstacle_avoid.blender.steps import run_steps
from obstacle_avoid.sim.params import Params


def movers(actors=None):
    scene = bpy.context.scene
    return run_steps(read(scene, actors or actors_in(scene))).shot.movers


def kept(actors=None):
    return {mover.name for mover in movers(actors)}


def bobbing(x, y=0, name="Buoy"):
    obj = box(x, y, x + 1, y + 1, name=name)
    key(obj, "location", (1, (0, 0, 0)), (3, (0, 0, 0.1)))
    return obj


def swarm(points, first_frame=1):
    """A spinning cube at each point, from a frame on."""
    tree = bpy.data.node_groups.new("Swarm", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "GeometryNodeInstanceOnPoints", "GeometryNodeInputSceneTime", "FunctionNodeCompare"
    place, time, is_late = map(tree.nodes.new, kinds)
    is_late.operation, is_late.inputs[1].default_value = "GREATER_EQUAL", first_frame
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], place.inputs["Points"])
    tree.links.new(tree.nodes.new("GeometryNodeMeshCube").outputs[0], place.inputs["Instance"])
    tree.links.new(time.outputs["Seconds"], place.inputs["Rotation"])
    tree.links.new(time.outputs["Frame"], is_late.inputs[0])
    tree.links.new(is_late.outputs[0], place.inputs["Selection"])
    tree.links.new(place.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    obj = add("Swarm", mesh_data(points, []))
    obj.modifiers.new("", "NODES").node_group = tree
    return obj


def test_only_the_instances_near_some_actor_are_kept():
    last(2)
    agent(), agent((0, 900))
    swarm([(5, 0, 1), (500, 0, 1), (0, 450, 1), (0, 905, 1)], first_frame=4)
    near = movers()
    assert [round((mover.low[3, 1] + mover.high[3, 1]) / 2) for mover in near] == [0, 905]
    assert [mover.placed(frame, 1.0) is not None for mover in near for frame in (2, 3)] == [False, True] * 2


def test_the_reach_holds_far_from_the_world_origin():
    last(2)
    agent((5000, 0))
    bobbing(5005, name="Near"), bobbing(-120, name="Far")
    assert kept() == {"Near"}


def faster(walker):
    walker.obstacle_avoid.speed = 20


def keyed_faster(walker):
    key(walker.obstacle_avoid, "speed", (1, 1.0), (9, 20.0))


def on_its_own_keys(walker):
    walker.obstacle_avoid.goal = "ANIMATION"
    key(walker, "location", (1, (0, 0, 0)), (49, (290, 0, 0)))


def for_longer(_):
    bpy.context.scene.render.fps = 1
    last(300)


def with_long_sensors(_):
    car((0, 10), speed=1.0, sensor_length=300)


def approaching(_):
    key(bpy.data.objects["Buoy"], "location", (40, (0, 0, 0)), (41, (-295, 0, 0)), (42, (0, 0, 0)))


def ship(_):
    key(box(-3, -3, 3, 3, top=0, bottom=-1), "location", (1, (0, 0, 0)), (49, (290, 0, 0)))


def two_ships(_):
    key(box(-3, -3, 3, 3, top=0, bottom=-1), "location", (1, (0, 0, 0)), (20, (50, 0, 0)))
    key(box(52, -3, 58, 3, top=0, bottom=-1), "location", (25, (0, 0, 0)), (49, (240, 0, 0)))


def deforming_ship(_):
    deck = box(-3, -3, 3, 3, top=0, bottom=-1)
    deck.shape_key_add()
    moved = deck.shape_key_add()
    for point in moved.data:
        point.co.x += 290
    key(moved, "value", (1, 0.0), (49, 1.0))


def turntable(_):
    deck = box(-150, -3, 150, 3, top=0, bottom=-1)
    deck.location.x = 148
    key(deck, "rotation_euler", (1, (0, 0, 0)), (49, (0, 0, np.pi)))


@pytest.mark.parametrize(
    "change",
    [
        *(faster, keyed_faster, on_its_own_keys, for_longer, with_long_sensors),
        *(approaching, ship, two_ships, deforming_ship, turntable),
    ],
)
def test_whatever_could_bring_an_actor_near_keeps_an_obstacle(change):
    last(2)
    walker = agent(speed=1.0)
    bobbing(300), bobbing(50_000, name="Beyond")
    assert not kept()
    change(walker)
    assert kept() & {"Buoy", "Beyond"} == {"Buoy"}


def test_rain_and_a_ship_that_is_out_of_reach_carry_no_one():
    last(2)
    agent(speed=1.0)
    bobbing(300)
    key(box(2, 0, 2.01, 0.01, name="Drop"), "location", (1, (0, 0, 400)), (49, (0, 0, 0)))
    key(box(100, -3, 106, 3, name="Ship"), "location", (1, (0, 0, 0)), (49, (290, 0, 0)))
    assert kept() == {"Drop"}


def test_an_agent_that_is_carried_past_its_own_reach_meets_what_is_there():
    walker = agent(speed=0.01)
    key(box(-3, -3, 3, 3, top=0, bottom=-1, name="Raft"), "location", (1, (0, 0, 0)), (241, (40, 0, 0)))
    bobbing(35, 4)
    assert kept() == {"Raft", "Buoy"}
    bake()
    bpy.context.scene.frame_set(241)
    assert walker.location.x > 35


def test_actors_that_keep_their_bake_are_left_out_when_far():
    last(2)
    floor(1000)
    walker, _, _ = agent(), agent((5, 5), name="Near"), agent((500, 0), name="Far")
    bake()
    assert kept([walker]) == {"Near"}


def test_a_preview_keeps_what_is_near_an_actor_that_was_slowed_on_its_way(scene):
    floor(1000)
    walker = agent(to=(400, 0), speed=30.0)
    bobbing(130, 5)
    session = PreviewSession(scene)
    while session.simulation.motion.agents.position[session.simulation.frame, 0, 0] < 120:
        session.simulation.step()
    walker.obstacle_avoid.speed = 0.1
    session.apply_edits()
    assert session.reading.shot.agents[0].top_speed < 1
    assert [mover.name for mover in session.reading.shot.movers] == ["Buoy"]
    assert not kept()


def test_no_actor_looks_farther_than_the_reach_allows():
    params = Params()
    agents, cars = params.agents, params.vehicles
    horizons = (
        agents.routing.horizon,
        agents.moving_obstacles.horizon,
        cars.hazards.watch_time,
        cars.right_of_way.horizon_time,
    )
    assert 1.25 * max(horizons) <= reach.SIGHT_TIME


@pytest.mark.parametrize("first_frame", [1, 3])
def test_too_many_animated_instances_are_refused_as_soon_as_they_appear(scene, first_frame):
    scene.frame_end = 10_000
    agent()
    bobbing(5)
    cubes = swarm([(x, 0, 0) for x in range(limits.MAX_PIECE_FRAMES // scene.frame_end)], first_frame)
    steps = read(scene, actors_in(scene))
    with pytest.raises(obstacle_avoid.SetupError, match=r'5,000,000 piece-frames.*"Swarm".*Ignore'):
        for _ in range(first_frame):
            next(steps)
    assert scene.frame_current == 1

    cubes.obstacle_avoid.role = "IGNORE"
    assert kept() == {"Buoy"}
