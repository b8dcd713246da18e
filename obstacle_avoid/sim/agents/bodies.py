"""A capsule for each agent. Agents of one size share it, and through it their routes."""

from __future__ import annotations

from functools import cache

import numpy as np

from ...collision.capsule import Capsule
from ...collision.floor_plan import FLATNESS, FloorPlan
from ...collision.terrain import Terrain
from ...maths.arrays import Array
from ..shot import Shot

MAX_LEVELS = 8  # on a slope, every agent stands at a height of its own


def bodies_for(shot: Shot) -> list[Capsule]:
    shared = cache(Capsule)
    bodies = [
        shared(shot.scenery.terrain(s.max_slope), s.radius, s.height, s.step_height, s.grounded, s.flies)
        for s in shot.agents
    ]
    if walkers := {body for body in bodies if body.grounded}:
        # What is a wall to the best climber is one to all.
        terrain = min((body.terrain for body in walkers), key=lambda terrain: terrain.min_floor_normal)
        knee, height = (
            max(body.lower_cap for body in walkers),
            max(body.upper_cap + body.skin_radius for body in walkers),
        )
        feet = np.array([spec.position[2] for spec in shot.agents if spec.grounded])
        levels = busy_levels(terrain, feet, FLATNESS * height, shot.frame_count)
        plans = [FloorPlan(terrain, level, knee, height) for level in levels]
        for body in walkers:
            body.floor_plans = plans
    return bodies


def busy_levels(terrain: Terrain, feet: Array, tolerance: float, frames: int) -> list[float]:
    """The heights that are worth a floor plan. It saves about as much per agent and frame as it costs per triangle."""
    feet, triangles = np.sort(feet), sum(len(surface.triangles) for surface in terrain.surfaces)
    groups = np.split(feet, np.flatnonzero(np.diff(feet) > tolerance) + 1)
    busiest = sorted(groups, key=len, reverse=True)[:MAX_LEVELS]
    return [float(np.median(group)) for group in busiest if len(group) * frames >= triangles]
