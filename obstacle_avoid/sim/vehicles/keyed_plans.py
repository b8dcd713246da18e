"""Routes along an animator's keys. A car leaves those at each obstacle, so only the part ahead is repaired."""

from __future__ import annotations

import numpy as np

from ...collision.chassis import Pose
from ...maths.arrays import Array
from ...maths.polylines import nearest_points, stations
from ...navigation.hybrid_astar import Stretch
from ...navigation.legs import length_of
from ...navigation.vehicle_planner import Plan, legs_of
from ..objectives import Course
from .plans import plan_along
from .routes import VehicleRoute
from .traffic import Traffic
from .vehicle import Vehicle


def repaired_length(vehicle: Vehicle) -> float:
    """How much of the keys is planned at a time."""
    assert vehicle.keys
    params = vehicle.shared_params.itinerary
    return params.course_time * vehicle.keys.top_speed + params.course_sizes * vehicle.spec.size


def route_along_keys(traffic: Traffic, course: Course, pose: Pose, frame: int, repairs: bool) -> VehicleRoute:
    """From where they are on a frame. If it `repairs`, what blocks a forward stretch is passed."""
    keys = traffic.vehicle.keys
    assert keys
    frame = min(frame, keys.last_frame)
    if repairs and (until := keys.frame_after(frame, repaired_length(traffic.vehicle))) < keys.last_frame:
        part = route_between_keys(traffic, course, pose, frame, until, repairs)
        if part.is_complete:  # if not, it may only have ended in an obstacle
            return part
    return route_between_keys(traffic, course, pose, frame, keys.last_frame, repairs)


def route_between_keys(
    traffic: Traffic, course: Course, pose: Pose, frame: int, until: int, repairs: bool
) -> VehicleRoute:
    """Where the keys go on, it may end sooner, so as to end in the open."""
    vehicle, keys, start, is_complete, stretches = traffic.vehicle, traffic.vehicle.keys, pose, True, list[Stretch]()
    assert keys
    for (gear, points), last in keys.stretches_between(frame, until):
        if repairs and gear > 0:
            goes_on = last == until < keys.last_frame
            plan = plan_along(traffic, course._replace(is_final=not goes_on), points, pose, 1)
            stretches, is_complete, pose = stretches + plan.stretches, plan.is_complete, plan.end
            until -= goes_on * points_beyond(vehicle, plan, points)
        else:
            stretches.append((gear, points))
            pose = vehicle.chassis.stand(Pose(*keys.poses[last].tolist()))
        if not is_complete:
            break
    legs, keyed = legs_of(stretches, start, vehicle.limits), float(keys.stations[until] - keys.stations[frame])
    course = course._replace(halts=course.halts and not keys.velocities[-1], is_final=until == keys.last_frame)
    return VehicleRoute(course, legs, is_complete, pose, keyed, length_of(legs), last_key=until)


def points_beyond(vehicle: Vehicle, plan: Plan, points: Array) -> int:
    """How many lie past the first that the plan does not reach. Its length tells one lap from another."""
    along, apart = nearest_points(points, np.array(plan.end[:3]))
    end = along[(apart + vehicle.shared_params.itinerary.station_weight * np.abs(along - plan.length)).argmin()]
    return max(np.count_nonzero(stations(points) > end) - 1, 0)


def extend_along_keys(traffic: Traffic, route: VehicleRoute) -> VehicleRoute:
    """The next part is planned from the end of this one, so that the car's line does not jump."""
    assert isinstance(route.objective, Course)
    standing = traffic._replace(to_pass=traffic.parked)
    more = route_along_keys(standing, route.objective, route.end, route.last_key, repairs=True)
    legs = legs_of(route.stretches_ahead() + more.stretches_ahead(), route.end, traffic.vehicle.limits)
    station = route.station - route.leg.stations.item(route.segment)
    return more._replace(
        legs=legs,
        course_length=route.course_length + more.course_length,
        length=route.travelled + length_of(legs) - station,
        station=station,
        parked=route.parked,
    )
