"""What a simulation leaves behind: a row per frame for every actor. Rows are only ever appended."""

from __future__ import annotations

import numpy as np

from ..collision.chassis import Pose
from ..maths.arrays import Array
from ..maths.easing import clamp
from ..maths.vectors import lengths
from .agents.crowd import Crowd
from .agents.state import AgentState
from .agents.walkways import surface_velocities
from .debug_view import CAST_SHAPE, DEBUG_TYPE, sensor_rows, sensor_shape, write_casts
from .directing.step import Directing
from .events import Contact
from .shot import CarSpec, Shot
from .vehicles.params import SensorParams
from .vehicles.sensors import SENSOR_NAMES, Ray
from .vehicles.state import VehicleState
from .vehicles.vehicle import Vehicle

NO_STOP = -1


class AgentMotion:
    """Indexed by frame, then agent."""

    def __init__(self, frames: int, count: int) -> None:
        self.position = np.zeros((frames, 3, count)).swapaxes(1, 2)  # each frame is column-major, as the agents are
        self.yaw = np.zeros((frames, count))
        self.bank = np.zeros((frames, count), "f4")
        self.tilt = np.zeros((frames, count), "f4")  # up from where the user has aimed a camera or a flyer
        self.speed = np.zeros((frames, count), "f4")  # against the floor
        self.is_stalled = np.zeros((frames, count), bool)
        rows, axes = CAST_SHAPE  # each lies apart, since few casts hit, and memory that is never written costs nothing
        self.casts = np.zeros((rows, frames, count, axes), DEBUG_TYPE).transpose(1, 2, 0, 3)

    def append(self, frame: int, crowd: Crowd, state: AgentState) -> None:
        now = state.kinematics
        self.position[frame] = now.position
        self.position[frame, :, 2] += now.lift
        velocity = now.velocity - surface_velocities(crowd, now.position) if crowd.pavings.top_speed else now.velocity
        self.yaw[frame], self.bank[frame], self.speed[frame] = now.yaw, now.bank, lengths(velocity)
        self.tilt[frame] = now.pitch
        for index, view in state.views.items():
            self.position[frame, index, 2] += view.rise.value
            self.yaw[frame, index] = view.yaw.value
            self.tilt[frame, index] = view.pitch.value - crowd.cameras[index].rest_pitch
        self.is_stalled[frame] = state.steering.progress.stalled > crowd.shared_params.progress.trouble_time
        write_casts(self.casts[frame], crowd, state)


class CarMotion:
    """Indexed by frame."""

    def __init__(self, frames: int, spec: CarSpec, params: SensorParams) -> None:
        wheels = len(spec.wheels) + sum(len(trailer.wheels) for trailer in spec.trailers)
        self.matrix = np.zeros((frames, 4, 4))  # the pivot's frame: x ahead, y left, on the ground
        self.trailers = np.zeros((frames, len(spec.trailers), 4, 4))  # likewise
        self.yaw = np.zeros(frames)
        self.speed = np.zeros(frames)  # negative in reverse
        self.steer = np.zeros(frames)
        self.braking = np.zeros(frames)  # 1 is the Braking setting
        self.indicator = np.zeros(frames)  # 1 is left, and -1 right
        self.body = np.zeros((frames, 3))  # heave, pitch (nose up) and roll (left side up), against `matrix`
        self.wheels = np.zeros((frames, wheels, 3))  # lift, steering angle and spin. The trailers' come last
        self.is_stalled = np.zeros(frames, bool)
        self.sensors = np.full((frames, len(SENSOR_NAMES)), np.nan)  # the distance to each hit
        self.rays = np.zeros((frames, *sensor_shape(params)), DEBUG_TYPE)

    @property
    def position(self) -> Array:
        return self.matrix[:, :3, 3]

    def append(self, frame: int, vehicle: Vehicle, state: VehicleState, rays: list[Ray]) -> None:
        now = state.drive
        self.matrix[frame], self.yaw[frame] = rows_of(now.pose), now.pose.yaw
        for index, pose in enumerate(now.pose.trailers):
            self.trailers[frame, index] = rows_of(pose)
        self.speed[frame], self.steer[frame], self.indicator[frame] = now.velocity, now.steer, state.indicator
        slowing = (abs(now.velocity - now.acceleration * vehicle.dt) - now.speed) / vehicle.dt
        self.braking[frame] = clamp(slowing / vehicle.spec.braking, 0, 1)
        self.body[frame] = [spring.shown for spring in state.suspension.springs]
        self.wheels[frame].flat = [own for wheel in state.suspension.wheels for own in wheel[:3]]
        self.is_stalled[frame] = state.progress.stalled > vehicle.shared_params.progress.trouble_time
        self.sensors[frame] = [ray.hit.distance if ray.hit else np.nan for ray in rays]
        self.rays[frame].flat = sensor_rows(vehicle, state, rays)


def rows_of(pose: Pose) -> list[tuple[float, ...]]:
    """Of its matrix. NumPy reads these several times faster than a Matrix."""
    return [row[:] for row in pose.matrix()[:]]


class DirectionMotion:
    """Indexed by frame, then actor: the agents, and then the cars."""

    def __init__(self, frames: int, names: list[str]) -> None:
        self.column_of = {name: index for index, name in enumerate(names)}
        self.is_absent = np.zeros((frames, len(names)), bool)  # before its entrance or after its exit
        self.stop = np.full((frames, len(names)), NO_STOP, "i2")  # the index of the one that it stands at

    def append(self, frame: int, state: Directing) -> None:
        self.is_absent[frame, [self.column_of[name] for name in (*state.due, *state.exits)]] = True
        for name, call in state.calls.items():
            if call.arrival is not None:
                self.stop[frame, self.column_of[name]] = call.log[-1].stop


class Motion:
    def __init__(self, shot: Shot) -> None:
        self.agents = AgentMotion(shot.frame_count, len(shot.agents))
        self.cars = [CarMotion(shot.frame_count, car, shot.params.vehicles.sensors) for car in shot.cars]
        self.directions = DirectionMotion(shot.frame_count, [spec.name for spec in (*shot.agents, *shot.cars)])
        self.contacts: dict[str, Contact] = {}  # the first of each actor

    def copy_past(self, earlier: Motion, frame: int, agents: list[int | None], cars: list[int | None]) -> None:
        """Fill the rows before `frame`. The lists give each actor's index in `earlier`; a new actor has stood still."""
        known = [index for index, was in enumerate(agents) if was is not None]
        for name, rows in vars(self.agents).items():
            rows[:frame] = rows[frame]
            rows[:frame, known] = getattr(earlier.agents, name)[:frame, [agents[index] for index in known]]
        actors = [*agents, *(None if was is None else was + earlier.agents.yaw.shape[1] for was in cars)]
        known = [index for index, was in enumerate(actors) if was is not None]
        for name in ("is_absent", "stop"):
            past = getattr(earlier.directions, name)[:frame, [actors[index] for index in known]]
            getattr(self.directions, name)[:frame, known] = past
        for motion, was in zip(self.cars, cars):
            for name, rows in vars(motion).items():
                past = rows if was is None else getattr(earlier.cars[was], name)
                rows[:frame] = past[:frame] if past is not rows and past.shape == rows.shape else rows[frame]
