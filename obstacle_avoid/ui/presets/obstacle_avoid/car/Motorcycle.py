from math import radians
from typing import Any

import bpy

context: Any = bpy.context
settings = context.object.obstacle_avoid
units = context.scene.unit_settings
metre = 1 if units.system == "NONE" else 1 / units.scale_length

settings.speed = 9.5 * metre
settings.acceleration = 4.5 * metre
settings.braking = 5.0 * metre
settings.cornering = 5.0 * metre
settings.max_steer = radians(35)
settings.steer_speed = radians(120)
settings.time_gap = 1.0
settings.sensor_length = 14.0 * metre
settings.spring_frequency = 1.8
settings.spring_damping = 0.5
settings.body_lean = 1.3
