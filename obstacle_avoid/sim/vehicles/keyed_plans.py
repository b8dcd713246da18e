"""Routes along an animator's keys. A car leaves those at each obstacle, so only the part ahead is repaired."""

from __future__ import annotations

from ...collision.chassis import Pose
from ...navigation.hybrid_astar import Stretch
from ...navigation.legs import length_of
from ...navigation.path_repair import PathRepair
from ...navigation.vehicle_planner import legs_of
from ..objectives import Course, course_length
from .plans import plan_along, planner_for
from .routes import VehicleRoute
from .sensors import PlanningSensors
from .traffic import Traffic
from .vehicle import Vehicle


def part_length(vehicle: Vehicle) -> float:
    """As for an endless path, but by the speed of the keys, which may be far above the Speed setting."""
    assert vehicle.keys
    return course_length(vehicle.keys.top_speed, vehicle.spec.size, vehicle.shared_params.itinerary)


def end_of_part(traffic: Traffic, frame: int) -> int:
    """The frame of the keys up to which to plan from `frame`. No swerve may be under way there."""
    vehicle, keys, length = traffic.vehicle, traffic.vehicle.keys, part_length(traffic.vehicle)
    assert keys
    validator, sensors = planner_for(traffic).validator, PlanningSensors(vehicle, traffic.to_pass, traffic.frame)
    while (until := keys.frame_after(frame, length)) < keys.last_frame:
        *_, ((gear, points), last) = keys.stretches_between(frame, until)
        if gear < 0:  # reversing is never repaired
            return until
        first = last + 1 - len(points)
        start = vehicle.chassis.stand(Pose(*keys.poses[first].tolist()))
        if (distance := PathRepair(validator, sensors, start, points).end_in_the_open()) is not None:
            return keys.frame_after(first, distance)
        length *= 2
    return until


def route_along_keys(traffic: Traffic, course: Course, pose: Pose, frame: int, repairs: bool) -> VehicleRoute:
    """From where they are on a frame. If it `repairs`, what blocks a forward stretch is passed."""
    vehicle, keys, start, is_complete = traffic.vehicle, traffic.vehicle.keys, pose, True
    assert keys
    frame, stretches = min(frame, keys.last_frame), list[Stretch]()
    until = end_of_part(traffic, frame) if repairs else keys.last_frame
    for (gear, points), last in keys.stretches_between(frame, until):
        if repairs and gear > 0:
            plan = plan_along(traffic, course._replace(is_final=True), points, pose, 1)
            stretches, is_complete, pose = stretches + plan.stretches, plan.is_complete, plan.end
        else:
            stretches.append((gear, points))
            pose = vehicle.chassis.stand(Pose(*keys.poses[last].tolist()))
        if not is_complete:
            break
    legs, is_final = legs_of(stretches, start, vehicle.limits), until == keys.last_frame or not is_complete
    # Legs that end short stand for only as much of the keys, or the car would seem early, and brake.
    last_key = until if is_complete else keys.frame_after(frame, length_of(legs))
    keyed = float(keys.stations[last_key] - keys.stations[frame])
    course = course._replace(halts=course.halts and not keys.velocities[-1], is_final=is_final)
    return VehicleRoute(course, legs, is_complete, pose, keyed, length_of(legs), last_key=last_key)


def extend_along_keys(traffic: Traffic, route: VehicleRoute) -> VehicleRoute:
    """The next part is planned from the end of this one, so that the car's line does not jump."""
    assert isinstance(route.objective, Course)
    standing = traffic._replace(to_pass=traffic.parked)
    more = route_along_keys(standing, route.objective, route.end, route.last_key, repairs=True)
    legs = legs_of(route.stretches_ahead() + more.stretches_ahead(), route.end, traffic.vehicle.limits)
    return route.with_legs(legs)._replace(
        objective=more.objective,
        is_complete=more.is_complete,
        end=more.end,
        course_length=route.course_length + more.course_length,
        last_key=more.last_key,
    )
