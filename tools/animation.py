"""Render the README's animation of the street sample. It needs ImageMagick.

.venv-4.5/bin/python -m tools.animation
"""

import subprocess
import tempfile
from pathlib import Path

import bpy

import obstacle_avoid
from obstacle_avoid import samples

obstacle_avoid.register()
bpy.ops.wm.read_homefile(use_empty=True)
scene = bpy.context.scene
samples.build("street", scene)
obstacle_avoid.bake(scene)
scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "BLENDER_WORKBENCH", 640, 360
scene.display.shading.show_shadows, scene.display.render_aa, scene.render.dither_intensity = True, "5", 0
scene.view_settings.exposure = 0.9
scene.frame_start, scene.frame_end, scene.frame_step = 40, 400, 3
with tempfile.TemporaryDirectory() as folder:
    scene.render.filepath = f"{folder}/"
    bpy.ops.render.render(animation=True)
    frames, result = sorted(Path(folder).glob("*.png")), Path(__file__).parent.parent / "docs/images/street.gif"
    subprocess.run(
        ["convert", "-delay", "12", *frames, "+dither", "-fuzz", "2%", "-layers", "Optimize", result], check=True
    )
