"""Phase 6, for cameras: a steady view, which pans, tilts and rises apart from the capsule that carries it.

The camera stays on the capsule's axis and well inside it, so that it cannot touch what the capsule does not.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from ...maths.arrays import Array
from ...maths.easing import clamp, eased
from ...maths.series import at
from ..orders import Locator
from ..shot import CameraSpec
from .crowd import Crowd, Kinematics
from .route_following import Guidance
from .routing import Routing


class Damped(NamedTuple):
    value: float
    rate: float = 0.0

    def toward(self, error: float, lag: float, dt: float, max_rate: float, max_change: float) -> Damped:
        """A step of a critically damped spring, which trails by twice `lag`. It is stable for any."""
        wanted = (self.rate * lag**2 + error * dt) / (lag + dt) ** 2
        braked = min(max_rate, math.sqrt(max_change * abs(error))) if error else max_rate
        rate = self.rate + clamp(clamp(wanted, -braked, braked) - self.rate, -max_change * dt, max_change * dt)
        return Damped(self.value + rate * dt, rate)


class View(NamedTuple):
    yaw: Damped
    pitch: Damped
    rise: Damped = Damped(0.0)  # above its place in the capsule, and how fast it climbs
    climb: float = 0.0  # how fast the capsule does, without the treads


def first_view(camera: CameraSpec, feet: Array, yaw: float, frame: int, locate: Locator) -> View:
    """One with something to look at begins on it."""
    yaw, pitch = angles_to(subject_of(camera, frame, locate) - feet) if camera.look_at else (yaw, camera.rest_pitch)
    return View(Damped(yaw), Damped(pitch))


def glide(
    crowd: Crowd,
    views: dict[int, View],
    before: Kinematics,
    now: Kinematics,
    routing: Routing,
    guidance: Guidance,
    frame: int,
    locate: Locator,
) -> dict[int, View]:
    params, dt, after = crowd.params.cameras, crowd.dt, {}
    for index, view in views.items():
        camera, feet = crowd.cameras[index], now.position[index]
        climb = (feet[2] + now.lift[index] - before.position[index, 2] - before.lift[index]) / dt
        view = risen(crowd, index, view, float(climb))
        if camera.look_at:
            lag, limits = params.subject_lag * camera.smoothing, (math.inf, math.inf)
            yaw, pitch = angles_to(subject_of(camera, frame + 1 + round(2 * lag / dt), locate) - feet)
        else:
            time = max(camera.smoothing, dt)
            lag, limits = params.pan_lag * time, (params.max_pan / time, params.max_pan_change / time**2)
            yaw = heading_ahead(crowd, index, feet, routing, guidance, view.yaw.value, frame)
            level = max(math.hypot(*now.velocity[index, :2]), crowd.stair_pace[index] * crowd.max_speed[index])
            pitch = camera.rest_pitch + params.tilt_share * math.atan2(view.climb, level)
        after[index] = view._replace(
            yaw=view.yaw.toward(math.remainder(yaw - view.yaw.value, math.tau), lag, dt, *limits),
            pitch=view.pitch.toward(pitch - view.pitch.value, lag, dt, *limits),
        )
    return after


def risen(crowd: Crowd, index: int, view: View, climb: float) -> View:
    """It follows the capsule's rate of climb as well as its height, so it does not trail on a long flight."""
    params, dt, smoothing = crowd.params.cameras, crowd.dt, crowd.cameras[index].smoothing
    if not (smoothing and crowd.grounded[index]):
        return view._replace(climb=climb)
    steady, lag = (
        view.climb + (climb - view.climb) * eased(dt, params.tread_lag * smoothing),
        params.rise_lag * smoothing,
    )
    rate = (view.rise.rate * lag**2 + (2 * lag * steady + dt * climb - view.rise.value) * dt) / (lag + dt) ** 2
    most = params.max_rise * crowd.radius.item(index)
    return view._replace(rise=Damped(clamp(view.rise.value + (rate - climb) * dt, -2 * most, most), rate), climb=steady)


def heading_ahead(
    crowd: Crowd, index: int, feet: Array, routing: Routing, guidance: Guidance, yaw: float, frame: int
) -> float:
    """Toward a point well on along its route. Near the end, that is the goal's facing, or the way it looks already."""
    route, table = routing.routes.each[index], routing.routes.table
    lead = crowd.params.cameras.lead * crowd.cameras[index].smoothing * crowd.max_speed[index] + 2 * crowd.radius[index]
    if guidance.remaining[index] < lead and (facing := route.facing_on(frame)) is not None:
        return facing
    if len(route.points) > 1 and guidance.remaining[index] > 2 * crowd.radius[index]:
        return angles_to(table.points_of(index, guidance.along[index, None] + lead)[0] - feet)[0]
    return angles_to(guidance.velocity[index])[0] if crowd.roams[index] else yaw


def subject_of(camera: CameraSpec, frame: int, locate: Locator) -> Array:
    """Lowered by the camera's height, to be seen from the feet. An actor's is given as an offset from its place."""
    subject = camera.look_at
    assert subject
    place = locate(subject.actor) + subject.places[0] if subject.actor else at(subject.places, frame)
    return place - (0, 0, camera.eye_height)


def angles_to(offset: Array) -> tuple[float, float]:
    x, y, z = offset.tolist()
    return math.atan2(y, x), math.atan2(z, math.hypot(x, y))
