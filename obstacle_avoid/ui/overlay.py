"""Drawing the selected actors in the viewport. One handler serves editing and the preview alike."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import bpy
import blf
import gpu
import numpy as np
from bpy.types import Object, Scene
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader

from ..blender import changes
from ..blender.evaluation import metre_of
from ..blender.properties import STREET_ROLES, settings_of
from ..blender.rigs.detection import model_matrix
from ..blender.roles import actors_of
from ..errors import SetupError
from . import street_sketches
from .actor_sketches import ActorShape, baked_trails, live, on_frame, shapes_of, trailers_now
from .base import Busy, Context, scene_settings
from .direction_sketches import companions_sketch, labels_for, stops_sketch, walkways_sketch
from .preview import PreviewJob
from .sketch import Sketch

MAX_ACTORS = 100  # more would slow the viewport, and show nothing but lines
LINE_WIDTH, TEXT_SIZE = 2.0, 16.0  # pixels
STOP_SIZE = 0.3  # metres
FONT = 0  # Blender's own

_measured: dict[Any, tuple[dict[str, ActorShape], Sketch]] = {}  # the last selection's shapes and trails


def sketch_for(context: Context) -> Sketch:
    actors = actors_of(context.selected_objects)[:MAX_ACTORS]
    sketch, stops = motion_of(context, actors), stops_sketch(actors, STOP_SIZE * metre_of(context.scene))
    for part in (stops, companions_sketch(actors), walkways_sketch(context.selected_objects)):
        sketch.add(part, np.eye(4))
    roles = {settings_of(obj).role for obj in (*context.selected_objects, *actors)}
    if roles & {"CAR", *STREET_ROLES} and not Busy.job:
        sketch.add(street_sketches.streets_sketch(context.scene), np.eye(4))
    return sketch


def motion_of(context: Context, actors: list[Object]) -> Sketch:
    if isinstance(Busy.job, PreviewJob) and not Busy.job.session.is_planning:
        # Dragging an obstacle deselects the actors, and that is just when they are worth watching.
        simulation = Busy.job.session.simulation
        everyone = [spec.name for spec in (*simulation.shot.cars, *simulation.shot.agents)][:MAX_ACTORS]
        return live(simulation, {actor.name_full for actor in actors} or set(everyone))
    return at_rest(context.scene, actors) if actors and not Busy.job else Sketch()


def at_rest(scene: Scene, actors: list[Object]) -> Sketch:
    key = (
        changes.edit_count(),
        tuple((actor.session_uid, actor.name_full, settings_of(actor).bake.outcome) for actor in actors),
    )
    if key not in _measured:
        forget()
        _measured[key] = {}, Sketch()
        with suppress(SetupError):  # Bake will say what is wrong
            _measured[key] = shapes_of(scene, actors), baked_trails(scene, actors)
    shapes, trails = _measured[key]
    sketch = Sketch().add(trails, np.eye(4))
    for actor in actors:
        if actor.name_full in shapes:
            sketch.add(on_frame(shapes[actor.name_full], model_matrix(actor), scene.frame_current), np.eye(4))
            sketch.add(trailers_now(scene, shapes[actor.name_full]), np.eye(4))
    return sketch


def is_on(context: Context) -> bool:
    return scene_settings(context).show_overlay and context.space_data.overlay.show_overlays


def draw_labels() -> None:
    context: Context = bpy.context
    if not is_on(context):
        return
    selected, scale = context.selected_objects, context.preferences.system.ui_scale
    blf.size(FONT, TEXT_SIZE * scale)
    blf.color(FONT, 1, 1, 1, 1)
    for point, text in labels_for(actors_of(selected)[:MAX_ACTORS], selected):
        if pixel := location_3d_to_region_2d(context.region, context.region_data, point.tolist()):
            blf.position(FONT, pixel.x + TEXT_SIZE * scale / 2, pixel.y + TEXT_SIZE * scale / 2, 0)
            blf.draw(FONT, text)


def draw_lines() -> None:
    context: Context = bpy.context
    if not is_on(context):
        return
    shader: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    gpu.state.blend_set("ALPHA")
    for colour, parts in sketch_for(context).segments.items():
        shader.bind()
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", LINE_WIDTH * context.preferences.system.ui_scale)
        shader.uniform_float("color", colour)
        batch_for_shader(shader, "LINES", {"pos": np.concatenate(parts).tolist()}).draw(shader)
    gpu.state.blend_set("NONE")


def forget() -> None:
    _measured.clear()
