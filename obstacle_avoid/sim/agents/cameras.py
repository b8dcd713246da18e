"""Phase 6, for cameras: a steady view, which pans, tilts and rises apart from the capsule that carries it.

The camera stays on the capsule's axis and well inside it, so that it cannot touch what the capsule does not.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import clamp
from ...maths.series import at
from ...maths.vectors import lengths, normalize, wrapped
from ..orders import Locator
from ..shot import CameraSpec
from .clearances import Surroundings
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
    aim: Array | None = None  # the yaw and the pitch to what it looks at


def first_view(camera: CameraSpec, feet: Array, yaw: float, frame: int, locate: Locator) -> View:
    """One with something to look at begins on it."""
    yaw, pitch = angles_to(subject_of(camera, frame, locate) - feet) if camera.look_at else (yaw, camera.rest_pitch)
    return View(Damped(yaw), Damped(pitch))


def glide(
    crowd: Crowd,
    views: dict[int, View],
    before: Kinematics,
    now: Kinematics,
    around: Surroundings,
    routing: Routing,
    guidance: Guidance,
    frame: int,
    locate: Locator,
) -> dict[int, View]:
    params, dt, after = crowd.params.cameras, crowd.dt, {}
    for index, view in views.items():
        camera, feet = crowd.cameras[index], now.position[index]
        climb = (feet[2] + now.lift[index] - before.position[index, 2] - before.lift[index]) / dt
        view = view._replace(rise=risen(crowd, index, view.rise, float(climb), now.velocity[index], around))
        if camera.look_at:
            lag, limits = params.subject_lag * camera.smoothing, (math.inf, math.inf)
            aim = np.array(angles_to(subject_of(camera, frame + 1, locate) - feet))
            ahead = 0.0 if view.aim is None else wrapped(aim - view.aim) * 2 * lag / dt  # by as much as it trails
            (yaw, pitch), view = (aim + ahead).tolist(), view._replace(aim=aim)
        else:
            time = max(camera.smoothing, dt)
            lag, limits = params.pan_lag * time, (params.max_pan / time, params.max_pan_change / time**2)
            yaw = heading_ahead(crowd, index, feet, routing, guidance, view.yaw.value, frame)
            level = max(math.hypot(*now.velocity[index, :2]), crowd.stair_pace[index] * crowd.max_speed[index])
            pitch = camera.rest_pitch + params.tilt_share * math.atan2(view.rise.rate, level)
        after[index] = view._replace(
            yaw=view.yaw.toward(math.remainder(yaw - view.yaw.value, math.tau), lag, dt, *limits),
            pitch=view.pitch.toward(pitch - view.pitch.value, lag, dt, *limits),
        )
    return after


def risen(crowd: Crowd, index: int, rise: Damped, climb: float, velocity: Array, around: Surroundings) -> Damped:
    """It follows the ground as far ahead as it trails, so it eases into a flight and out of it alike."""
    params, dt, lag = crowd.params.cameras, crowd.dt, crowd.params.cameras.rise_lag * crowd.cameras[index].smoothing
    if not (lag and crowd.grounded[index]):
        return Damped(0.0, climb)
    (body, here), (x, y, _) = around.of(index), normalize(velocity).tolist()
    ahead = body.cast(here, (x, y, 0.0), 2 * lag * float(lengths(velocity))).end
    error = ahead.foot.z + ahead.lift - (here.foot.z + here.lift + rise.value - climb * dt)
    value, rate = rise.toward(error, lag, dt, math.inf, math.inf)
    most = params.max_rise * body.radius
    return Damped(clamp(value - climb * dt, -2 * most, most), rate)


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
