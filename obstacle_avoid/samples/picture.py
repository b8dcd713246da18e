"""A rendered picture of a baked sample, with each actor's way drawn in."""

from __future__ import annotations

from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import Any

import bpy

from ..blender.roles import actors_in
from ..blender.setup.markers import curves_from_bake
from .kit import material

PNG_END = b"IEND\xaeB`\x82"
TRAIL_COLOURS = [(1.0, 0.55, 0.0), (0.0, 0.55, 1.0), (1.0, 0.1, 0.4), (0.3, 0.9, 0.2)]


def draw_trails(scene: Any) -> None:
    for trail, colour in zip(curves_from_bake(scene, actors_in(scene)), cycle(TRAIL_COLOURS)):
        data: Any = trail.data
        data.bevel_depth = trail.location.z = 0.0013 * scene.camera.location.z + 0.01
        data.materials.append(material(colour, glow=0.6))
        trail.visible_shadow = False


def use_cycles(scene: Any, width: int, samples: int) -> None:
    """Cycles needs no display and no GPU."""
    import _cycles  # type: ignore[import-not-found]

    scene.render.engine = "CYCLES"
    scene.cycles.use_denoising = _cycles.with_openimagedenoise
    scene.cycles.samples, scene.cycles.max_bounces = samples * (1 if _cycles.with_openimagedenoise else 3), 3
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = (
        width,
        width * 9 // 16,
        100,
    )


def render_with_trails(scene: Any, frame: int, path: Path) -> None:
    draw_trails(scene)
    use_cycles(scene, 960, 8)
    scene.frame_set(frame)
    bpy.ops.render.render()
    with suppress(RuntimeError):  # Blender reports only some failed writes, so the file's ending is what counts
        bpy.data.images["Render Result"].save_render(str(path.resolve()))
    if not path.read_bytes().endswith(PNG_END):
        raise OSError("Blender could not write all of it")
