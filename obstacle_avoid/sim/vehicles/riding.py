"""Phase 6, last part: a car that stands on a moving floor goes with it, and so do its route and its last decision."""

from __future__ import annotations

from mathutils import Matrix

from ...maths.arrays import Array
from ...maths.transforms import transformed
from ..objectives import carried_objective, rides_along
from .routes import VehicleRoute
from .state import VehicleState
from .vehicle import Vehicle


def carry(vehicle: Vehicle, state: VehicleState, frame: int) -> VehicleState:
    """From `frame` to the next. A car that the floor has left with a wheel in the air stays as it was put down."""
    if not (vehicle.carrier and vehicle.carrier.travel(frame + 1)):
        return state
    move = vehicle.carrier.carries(frame, frame + 1)
    pose, driver, matrix = state.drive.pose.carried(move), state.driver, Matrix(move.tolist())
    standing = vehicle.stand(pose, frame + 1)
    if decision := driver.decision:
        rollout = decision.rollout._replace(poses=[own.carried(move) for own in decision.rollout.poses])
        driver = driver._replace(decision=decision._replace(rollout=rollout))
    wheels = tuple(wheel._replace(hub=matrix @ wheel.hub) for wheel in state.suspension.wheels)
    return state._replace(
        drive=state.drive._replace(pose=standing if standing.feet else pose),
        route=carried_route(state.route, move) if rides_along(state.route.objective) else state.route,
        backing=state.backing and carried_route(state.backing, move),
        suspension=state.suspension._replace(wheels=wheels),
        driver=driver,
    )


def carried_route(route: VehicleRoute, move: Array) -> VehicleRoute:
    return route._replace(
        objective=carried_objective(route.objective, move),
        legs=tuple(leg.carried(move) for leg in route.legs),
        end=route.end.carried(move),
        waypoints=tuple(waypoint._replace(place=transformed(move, waypoint.place)) for waypoint in route.waypoints),
        quarry=route.quarry and route.quarry._replace(point=transformed(move, route.quarry.point)),
    )
