"""Driving a Blender window from inside. A script is a generator, and Blender gets a turn at each yield."""

import importlib
import os
import sys
import time
import traceback

import bpy

EXTENSION = "bl_ext.user_default.obstacle_avoid"


def module(name):
    return importlib.import_module(f"{EXTENSION}.obstacle_avoid.{name}")


def window():
    return bpy.context.window_manager.windows[0]


def viewport():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def in_viewport():
    area = viewport()
    return bpy.context.temp_override(
        window=window(), area=area, region=next(r for r in area.regions if r.type == "WINDOW")
    )


def call(operator, *mode, **options):
    with in_viewport():
        return operator(*(mode or ("INVOKE_DEFAULT", True)), **options)


def send(kind, value, dx=0, **more):
    area = viewport()
    window().event_simulate(kind, value, x=area.x + area.width // 3 + dx, y=area.y + area.height // 3, **more)


def press(kind, **more):
    send("MOUSEMOVE", "NOTHING")
    send(kind, "PRESS", **more)
    send(kind, "RELEASE")
    yield from turns(3)


def turns(count):
    for _ in range(count):
        yield


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        yield


def show_sidebar():
    viewport().spaces.active.show_region_ui = True
    yield from turns(3)
    next(region for region in viewport().regions if region.type == "UI").active_panel_category = "Avoid"
    viewport().tag_redraw()
    yield from turns(3)


def start(script):
    """Blender exits when the script ends."""

    def pump():
        try:
            next(script)
            return 0.02
        except StopIteration:
            status = 0
        except BaseException:
            traceback.print_exc()
            status = 1
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)

    preferences = bpy.context.preferences
    preferences.view.show_splash, preferences.view.smooth_view = False, 0
    bpy.app.timers.register(pump, first_interval=0.5, persistent=True)
