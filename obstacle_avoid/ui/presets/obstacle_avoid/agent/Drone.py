from math import radians

import bpy

settings = bpy.context.object.obstacle_avoid
metre = 1 / bpy.context.scene.unit_settings.scale_length

settings.movement = "FLY"
settings.speed = 4.0 * metre
settings.acceleration = 4.0 * metre
settings.turn_speed = radians(150)
