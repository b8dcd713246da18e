"""Presets, through Blender's own preset system."""

from pathlib import Path

import bpy
from bl_operators.presets import AddPresetBase

FOLDER = str(Path(__file__).parent)  # Blender looks for "presets" in it
DEFINES = ["obj = bpy.context.object", "settings = obj.obstacle_avoid"]
SHARED = ("speed", "acceleration", "step_height", "max_slope", "wall_distance")


class AgentPresets(bpy.types.Menu):
    bl_idname, bl_label = "OBSTACLE_AVOID_MT_agent_presets", "Presets"
    preset_subdir, preset_operator = "obstacle_avoid/agent", "script.execute_preset"
    draw = bpy.types.Menu.draw_preset  # type: ignore[assignment]


class CarPresets(bpy.types.Menu):
    bl_idname, bl_label = "OBSTACLE_AVOID_MT_car_presets", "Presets"
    preset_subdir, preset_operator = "obstacle_avoid/car", "script.execute_preset"
    draw = bpy.types.Menu.draw_preset  # type: ignore[assignment]


class AddAgentPreset(AddPresetBase, bpy.types.Operator):  # type: ignore[misc]
    """Save the agent's way of moving as a preset, or remove the chosen preset"""

    bl_idname, bl_label = "obstacle_avoid.add_agent_preset", "Add Agent Preset"
    preset_menu, preset_subdir, preset_defines = AgentPresets.bl_idname, AgentPresets.preset_subdir, DEFINES
    MANNER = (
        "movement",
        "turn_speed",
        "look_ahead",
        "stair_pace",
        "urgency",
        "keep_side",
        "flocking",
        "least_speed",
        "bank",
        "pitch",
        "smoothing",
    )
    preset_values = [f"settings.{name}" for name in (*SHARED, *MANNER)]


class AddCarPreset(AddPresetBase, bpy.types.Operator):  # type: ignore[misc]
    """Save the car's handling as a preset, or remove the chosen preset"""

    bl_idname, bl_label = "obstacle_avoid.add_car_preset", "Add Car Preset"
    preset_menu, preset_subdir, preset_defines = CarPresets.bl_idname, CarPresets.preset_subdir, DEFINES
    HANDLING = (
        "braking",
        "cornering",
        "max_steer",
        "steer_speed",
        "time_gap",
        "sensor_length",
        "spring_frequency",
        "spring_damping",
        "body_lean",
    )
    preset_values = [f"settings.{name}" for name in (*SHARED, *HANDLING)]


CLASSES = (AgentPresets, CarPresets, AddAgentPreset, AddCarPreset)
