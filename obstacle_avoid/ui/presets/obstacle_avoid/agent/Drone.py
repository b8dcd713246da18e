from math import radians
from typing import Any

import bpy

context: Any = bpy.context
settings = context.object.obstacle_avoid
units = context.scene.unit_settings
metre = 1 if units.system == "NONE" else 1 / units.scale_length

settings.movement = "FLY"
settings.speed = 4.0 * metre
settings.acceleration = 4.0 * metre
settings.turn_speed = radians(150)
settings.least_speed = 0.0
settings.pitch = 0.0
