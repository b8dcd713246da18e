from math import radians
from typing import Any

import bpy

context: Any = bpy.context
settings = context.object.obstacle_avoid
units = context.scene.unit_settings
metre = 1 if units.system == "NONE" else 1 / units.scale_length

settings.movement = "FLY"
settings.speed = 8.0 * metre
settings.acceleration = 10.0 * metre
settings.turn_speed = radians(240)
settings.least_speed = 4.0 * metre
settings.pitch = 1.0
