from math import radians
from typing import Any

import bpy

context: Any = bpy.context
settings = context.object.obstacle_avoid
metre = 1 / context.scene.unit_settings.scale_length

settings.movement = "WALK"
settings.speed = 2.5 * metre
settings.acceleration = 5.0 * metre
settings.step_height = 0.2 * metre
settings.turn_speed = radians(340)
