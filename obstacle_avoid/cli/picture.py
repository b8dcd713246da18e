"""A rendered picture of a baked sample, with each actor's way, and what it casts, drawn in."""

from __future__ import annotations

from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..blender.rigs.detection import model_matrix
from ..blender.roles import actors_in
from ..blender.setup.markers import curves_from_bake
from ..samples import Sample
from ..samples.kit import place
from ..samples.shapes import Shape, material
from ..ui.actor_sketches import on_frame, shapes_of
from ..ui.sketch import SHAPE, SPACE

PNG_END = b"IEND\xaeB`\x82"
TRAIL_COLOURS = [(1.0, 0.55, 0.0), (0.0, 0.55, 1.0), (1.0, 0.1, 0.4), (0.3, 0.9, 0.2)]


def line_radius(scene: Any) -> float:
    return 0.0013 * scene.camera.location.z + 0.01


def draw_trails(scene: Any) -> None:
    for trail, colour in zip(curves_from_bake(scene, actors_in(scene)), cycle(TRAIL_COLOURS)):
        data: Any = trail.data
        data.bevel_depth = trail.location.z = line_radius(scene)
        data.materials.append(material(colour, glow=0.6))
        trail.visible_shadow = False


def draw_casts(scene: Any) -> None:
    """As the overlay shows them on the current frame."""
    lines, actors = Shape(), actors_in(scene)
    for actor, shape in zip(actors, shapes_of(scene, actors).values()):
        segments = on_frame(shape, model_matrix(actor), scene.frame_current).segments
        for colour in segments.keys() - {SPACE}:
            paint = material((colour[0] ** 2.2, colour[1] ** 2.2, colour[2] ** 2.2), glow=0.8)
            for start, end in np.concatenate(segments[colour]).reshape(-1, 2, 3).tolist():
                lines.cone(start, end, line_radius(scene) * (0.35 if colour == SHAPE else 0.9), paint, sides=5)
    place(scene.collection, "Casts", lines.data("Casts")).visible_shadow = False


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


def pose_for_picture(scene: Any, sample: Sample) -> None:
    if sample.shows_trails:
        draw_trails(scene)
    scene.frame_set(sample.best_frame)
    if sample.shows_casts:
        draw_casts(scene)


def render_sample(scene: Any, sample: Sample, path: Path) -> None:
    pose_for_picture(scene, sample)
    use_cycles(scene, 960, 8)
    scene.cycles.denoising_prefilter = scene.cycles.denoising_quality = "FAST"  # saves a third of the time
    bpy.ops.render.render()
    with suppress(RuntimeError):  # Blender reports only some failed writes, so the file's ending is what counts
        bpy.data.images["Render Result"].save_render(str(path.resolve()))
    if not path.read_bytes().endswith(PNG_END):
        raise OSError("Blender could not write all of it")
