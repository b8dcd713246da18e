from math import radians
from typing import Any

import bpy

context: Any = bpy.context
settings = context.object.obstacle_avoid
units = context.scene.unit_settings
metre = 1 if units.system == "NONE" else 1 / units.scale_length

settings.movement = "WALK"
settings.speed = 1.1 * metre
settings.acceleration = 0.8 * metre
settings.turn_speed = radians(90)
settings.smoothing = 1.5
