"""Other ways to do the same job. Each returns its seconds, and the positions by frame and agent."""

import time

import bpy
import numpy as np
from mathutils import Vector

from obstacle_avoid.blender import compat
from obstacle_avoid.blender.write import fcurves

from .fields import PILLAR_RADIUS, RADIUS, SPEED, add, mesh


def boids(field):
    """Blender's Boids, with the result keyed in bulk onto one object per particle."""
    for obstacle in field.obstacles:
        obstacle.modifiers.new("Collision", "COLLISION")
    emitter = add("Emitter", mesh([(x, y, z + RADIUS) for x, y, z in field.starts], []))
    system = emitter.modifiers.new("Boids", "PARTICLE_SYSTEM").particle_system
    settings, frames = system.settings, range(1, field.scene.frame_end + 1)
    values = {
        "count": len(field.starts),
        "emit_from": "VERT",
        "use_emit_random": False,
        "frame_start": 1,
        "frame_end": 1,
    }
    values |= {"lifetime": len(frames) + 1, "physics_type": "BOIDS", "particle_size": RADIUS, "normal_factor": 0}
    for name, value in values.items():
        setattr(settings, name, value)
    settings.boids.use_land, settings.boids.use_flight, settings.boids.land_speed_max = True, False, SPEED
    rules = settings.boids.states[0].rules
    with bpy.context.temp_override(object=emitter, particle_system=system, particle_settings=settings):
        for _ in range(len(rules)):
            bpy.ops.boid.rule_del()
        for kind in ("AVOID_COLLISION", "SEPARATE", "GOAL"):
            bpy.ops.boid.rule_add(type=kind)
    rules[-1].object = field.goal
    objects = [bpy.data.objects.new("Boid", None) for _ in field.starts]

    started, positions = time.perf_counter(), np.empty((len(frames), len(objects), 3), "f4")
    for frame in frames:
        field.scene.frame_set(frame)
        particles = emitter.evaluated_get(bpy.context.evaluated_depsgraph_get()).particle_systems[0].particles
        particles.foreach_get("location", positions[frame - 1].ravel())
    numbers = np.array(frames, "f4")
    for index, obj in enumerate(objects):
        action = bpy.data.actions.new(obj.name)
        curves, slot = compat.editable_curves(action, 0, obj.name)
        for axis in range(3):
            fcurves.write_linear(
                curves.new("location", index=axis), np.column_stack([numbers, positions[:, index, axis]]).ravel()
            )
        compat.assign(obj.animation_data_create(), action, slot)
    return time.perf_counter() - started, positions


def outlines_of(field):
    ring = PILLAR_RADIUS * np.exp(1j * np.arange(16) * np.pi / 8)
    return [[(x + corner.real, y + corner.imag) for corner in ring] for x, y in field.centres]


def rvo2(field):
    """RVO2's step alone: it reads no scene, plans no route and writes no keys."""
    import pyrvo

    simulator = pyrvo.RVOSimulator()
    simulator.set_time_step(1 / 24)
    simulator.set_agent_defaults(4.0, 10, 2.5, 1.0, RADIUS, SPEED)
    for outline in outlines_of(field):
        simulator.add_obstacle(outline)
    simulator.process_obstacles()
    for start in field.starts[:, :2]:
        simulator.add_agent(tuple(start))
    seconds, positions = 0.0, [field.starts[:, :2]]
    for _ in range(field.scene.frame_end - 1):
        toward = field.goal.location[:2] - positions[-1]
        for index, wish in enumerate((SPEED * toward / np.linalg.norm(toward, axis=1)[:, None]).tolist()):
            simulator.set_agent_pref_velocity(index, tuple(wish))
        started = time.perf_counter()
        simulator.do_step()
        seconds += time.perf_counter() - started
        positions.append(np.array([simulator.get_agent_position(index).to_tuple() for index in range(len(toward))]))
    return seconds, np.array(positions)


def jupedsim(field):
    """Its navigation mesh, its routes and its collision-free speed model, at one step a frame. It writes no keys."""
    import jupedsim as jps
    import shapely

    goal, reach = field.goal.location[:2], field.goal.location.x + 10
    started = time.perf_counter()
    area = shapely.Polygon(shapely.box(-reach, -reach, reach, reach).exterior, outlines_of(field))
    simulation = jps.Simulation(model=jps.CollisionFreeSpeedModel(), geometry=area, dt=1 / 24)
    stage = simulation.add_waypoint_stage(goal, 1.0)
    values = {"journey_id": simulation.add_journey(jps.JourneyDescription([stage])), "stage_id": stage}
    for start in field.starts[:, :2].tolist():
        simulation.add_agent(
            jps.CollisionFreeSpeedModelAgentParameters(position=tuple(start), radius=RADIUS, v0=SPEED, **values)
        )
    for _ in range(field.scene.frame_end - 1):
        simulation.iterate()
    return time.perf_counter() - started, np.array([[agent.position for agent in simulation.agents()]])


def plain_script(field):
    """One scene.ray_cast and one keyframe_insert per agent and frame. The agents do not see each other."""
    objects, positions = [add("Agent", at=start) for start in field.starts], []
    depsgraph, started = bpy.context.evaluated_depsgraph_get(), time.perf_counter()
    for frame in range(1, field.scene.frame_end + 1):
        for obj in objects:
            heading = (field.goal.location - obj.location).normalized()
            is_hit, _, normal, *_ = field.scene.ray_cast(
                depsgraph, obj.location + Vector((0, 0, 1)), heading, distance=1.5
            )
            if is_hit:
                heading = (heading - normal * heading.dot(normal)).normalized()
            obj.location += heading * SPEED / 24
            obj.keyframe_insert("location", frame=frame)
        positions.append([obj.location[:] for obj in objects])
    return time.perf_counter() - started, np.array(positions)
