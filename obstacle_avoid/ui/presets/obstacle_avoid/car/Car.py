from math import radians
from typing import Any

import bpy

context: Any = bpy.context
settings = context.object.obstacle_avoid
units = context.scene.unit_settings
metre = 1 if units.system == "NONE" else 1 / units.scale_length

settings.speed = 8.0 * metre
settings.acceleration = 3.0 * metre
settings.braking = 4.0 * metre
settings.cornering = 4.5 * metre
settings.max_steer = radians(35)
settings.steer_speed = radians(90)
settings.time_gap = 1.1
settings.sensor_length = 12.0 * metre
settings.spring_frequency = 1.4
settings.spring_damping = 0.45
settings.body_lean = 1.0
