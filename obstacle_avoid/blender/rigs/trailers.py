"""Building a trailer's rig: a child of the car, whose body bone swings about the hitch and carries the wheel bones."""

from __future__ import annotations

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

from ...animation.car_rigs import BODY
from ...collision.chassis import Footprint
from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.transforms import transformed
from ..evaluation import evaluate
from ..overrides import collection_beside
from ..properties import settings_of
from ..roles import TRAILER_MARK
from .build import add_body, fit_wheels, new_armature, parts_of, rig_matrix
from .parenting import reparent
from .parts import solid_points
from .wheels import find_layout

COUPLING_BAND = 0.03  # of a trailer's length: how near to the hitch the points are that give its height
LEAST_REACH = 0.1  # likewise, from its axle to its hitch
LOOSE = "The hitch is well behind what tows it. Move the trailer up to that, or move the hitch"


def new_trailer(scene: Scene, members: list[Object], car: Object, tower: Array, size: Footprint) -> Object:
    """`tower` and `size` are the frame and the box of the car, or of its last trailer."""
    parts = parts_of(scene, members)
    points = solid_points(parts)
    layout = find_layout(parts)
    if not layout.wheels:
        layout = find_layout(parts, axes=np.array([-tower[:3, 1], tower[:3, 0], tower[:3, 2]]))
    sign = 1 if layout.axes[1] @ tower[:3, 0] > 0 else -1
    matrix = rig_matrix(layout, sign)
    own = transformed(np.array(matrix.inverted()), points)
    hitch = hitch_of(own, (matrix.inverted() @ Vector(tower[:3, 3])).y)
    ahead, left, _ = transformed(np.linalg.inv(tower), np.array(matrix @ hitch))
    if -hitch.y < LEAST_REACH * np.ptp(own[:, 1]) or abs(left) > size.half_width:
        raise SetupError(f'"{members[0].name}" is not behind "{car.name}". Line it up there, with its front to the car')

    rig = new_armature(scene, members[0], "Trailer", TRAILER_MARK, matrix)
    add_body(rig, members, hitch, -hitch.y / 4)
    marker = bpy.data.objects.new("Hitch", None)
    marker.empty_display_type, marker.empty_display_size = "SPHERE", size.half_width / 8
    marker.location, marker.show_in_front = matrix @ hitch, True
    collection_beside(rig, scene).objects.link(marker)
    reparent(marker, rig, BODY)
    notes = fit_wheels(rig, parts, layout) + [LOOSE] * bool(-ahead - size.tail > size.half_width)
    settings_of(rig).hitch, settings_of(rig).rig_notes = marker, "\n".join(notes)
    rig.parent, rig.matrix_parent_inverse = car, car.matrix_world.inverted()
    evaluate()
    return rig


def hitch_of(points: Array, axle: float) -> Vector:
    """The tip of a drawbar, or over the tower's rear axle if the trailer reaches that far. The front is -Y."""
    y = max(float(points[:, 1].min()), axle)
    near = points[points[:, 1] < y + COUPLING_BAND * np.ptp(points[:, 1])]
    return Vector((0.0, y, near[:, 2].min()))
