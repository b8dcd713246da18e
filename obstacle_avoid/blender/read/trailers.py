"""Measuring a car's trailers."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...animation.car_rigs import BODY
from ...animation.trailers import LOCATION, ROTATION, TrailerBinding, swings_of
from ...collision.chassis import Footprint
from ...collision.trailers import clear_articulation
from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.transforms import transformed, unscaled
from ...sim.shot import TrailerSpec
from ..meshes import array_of
from ..properties import settings_of
from ..rigs.detection import read_own_rig
from ..rigs.trailers import LEAST_REACH
from ..write.baked_keys import baked_values
from .car_geometry import CarGeometry, measure_body


@dataclass(frozen=True)
class TrailerGeometry:
    spec: TrailerSpec
    binding: TrailerBinding
    frame: Array  # from the ground under its axle, x ahead and y left, to the world
    points: Array  # of its model, in that frame

    @property
    def footprint(self) -> Footprint:
        return self.spec.footprint


def measure_trailers(
    car: Object, geometry: CarGeometry, matrix: Array, models: dict[Any, Array]
) -> list[TrailerGeometry]:
    """From the first to the last. `matrix` is where the car's model is, and `models` holds each trailer's points."""
    found: list[TrailerGeometry] = []
    for rig in sorted(models, key=lambda rig: -(hitch_of(rig) @ geometry.frame[:3, 0])):
        tower = found[-1] if found else geometry
        if BODY not in rig.pose.bones or np.ptp(models[rig], axis=0).min() <= 0:
            raise SetupError(f'"{rig.name}" is a trailer with no body. Delete it, and press Make Trailer again')
        if np.ptp(sizes := np.linalg.svd(array_of(rig.matrix_world)[:3, :3], compute_uv=False)) > 0.01 * sizes[0]:
            raise SetupError(f'"{rig.name}" would shear in a bend. Give it and "{car.name}" the same scale on all axes')
        bone = rig.pose.bones[BODY]
        shown, hitch = array_of(rig.matrix_world @ bone.matrix), hitch_of(rig)
        rig_matrix = shown @ np.linalg.inv(array_of(bone.bone.matrix_local))
        ahead, own = -unscaled(shown[:3, :3])[:, 1], read_own_rig(rig)
        yaw = math.atan2(ahead[1], ahead[0])
        body = measure_body(own, models[rig], rig_matrix, yaw, None)
        length, _, height = transformed(np.linalg.inv(body.frame), hitch).tolist()
        hitch_ahead, aside, above = transformed(np.linalg.inv(tower.frame), hitch).tolist()
        if (
            length < LEAST_REACH * body.footprint.length
            or abs(aside) > tower.footprint.half_width
            or ahead @ tower.frame[:3, 0] < 0.5
        ):
            raise SetupError(
                f'"{rig.name}" is not hitched behind "{car.name}". '
                "Line it up, with its hitch on the centre line and ahead of its wheels"
            )
        angle = clear_articulation(tower.points - (hitch_ahead, 0, above), body.points - (length, 0, height))
        spec = TrailerSpec(
            rig.name_full, body.footprint._replace(wheelbase=length), hitch_ahead, height, angle, body.wheels, yaw
        )
        # The bake moves the car's object to where its model is, and the trailer's object goes along.
        at_rest = matrix @ array_of(car.matrix_world.inverted() @ rig.matrix_world @ bone.bone.matrix_local)
        binding = TrailerBinding(rig, own, np.linalg.inv(geometry.frame) @ at_rest, np.linalg.inv(body.frame) @ shown)
        found.append(TrailerGeometry(spec, binding, body.frame, body.points))
    return found


def hitch_of(rig: Any) -> Array:
    """Where it was found, if its marker has been deleted."""
    marker, bone = settings_of(rig).hitch, rig.pose.bones.get(BODY)
    if marker and marker.users_scene:
        return np.array(marker.matrix_world.translation)
    return np.array(rig.matrix_world @ bone.head if bone else rig.matrix_world.translation)


def baked_swings(rig: Any, frames: Array) -> Array:
    """The body bone's matrices against its rest pose. As it is posed now, if it has no bake."""
    location, rotation = (baked_values(rig, path, 3, frames) for path in (LOCATION, ROTATION))
    if location is not None and rotation is not None:
        return swings_of(location, rotation)
    return array_of(rig.pose.bones[BODY].matrix_basis)[None]
