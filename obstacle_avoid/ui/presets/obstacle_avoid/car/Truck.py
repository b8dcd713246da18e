from math import radians
from typing import Any

import bpy

context: Any = bpy.context
settings = context.object.obstacle_avoid
units = context.scene.unit_settings
metre = 1 if units.system == "NONE" else 1 / units.scale_length

settings.speed = 6.0 * metre
settings.acceleration = 1.2 * metre
settings.braking = 2.5 * metre
settings.cornering = 2.2 * metre
settings.max_steer = radians(35)
settings.steer_speed = radians(50)
settings.time_gap = 1.8
settings.sensor_length = 18.0 * metre
settings.spring_frequency = 1.0
settings.spring_damping = 0.35
settings.body_lean = 1.8
