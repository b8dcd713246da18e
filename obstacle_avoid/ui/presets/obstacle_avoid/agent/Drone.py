from math import radians
from typing import Any

import bpy

context: Any = bpy.context
settings = context.object.obstacle_avoid
metre = 1 / context.scene.unit_settings.scale_length

settings.movement = "FLY"
settings.speed = 4.0 * metre
settings.acceleration = 4.0 * metre
settings.turn_speed = radians(150)
