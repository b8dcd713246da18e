"""The `bake` and `demo` commands, and their arguments."""

from __future__ import annotations

import argparse
import json
import re
import sys
import time
from pathlib import Path
from typing import NoReturn

import bpy
from bpy.types import Scene

from .. import samples
from ..blender.bake import Bake, bake_in_steps
from ..blender.properties import settings_of
from ..blender.read.actors import draws_from_seed
from ..blender.roles import actors_in
from ..blender.steps import Step, run_steps
from ..errors import SetupError
from ..sim.report import Report
from . import files
from .picture import render_sample
from .trajectories import write_trajectories

FAILED, USAGE, NOT_ALL_ARRIVED, INTERRUPTED = 1, 2, 3, 130
PROGRESS_EVERY = 2.0  # seconds
MAX_FRAME = 1_048_574  # Blender's own limit
NOTHING_RANDOM = (
    "No actor's way depends on the seed, so each seed gives the same motion. "
    "Give some a Speed Variation or a Start Variation, a random target, or the Wander goal"
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(USAGE, f"error: {message}. See {self.prog} --help\n")


def frame_range(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)(?:-|:|\.\.)(\d+)", text)
    if not match or not int(match[1]) <= int(match[2]) <= MAX_FRAME:
        raise argparse.ArgumentTypeError(f'"{text}" is no frame range such as 1-250')
    return int(match[1]), int(match[2])


def seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise argparse.ArgumentTypeError(f'"{text}" is no whole number from 0 to {2**31 - 1}')
    return int(text)


def make_parser() -> Parser:
    parser = Parser(prog="obstacle-avoid", description="Bake objects and cars that find their way without contact.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    demo = commands.add_parser("demo", help="build, bake and render the sample scenes", allow_abbrev=False)
    demo.add_argument(
        "samples", nargs="*", metavar="SAMPLE", help=f"any of {', '.join(samples.SAMPLES)} (default: all)"
    )
    demo.add_argument("-o", "--output", type=Path, default=Path("demo"), metavar="FOLDER", help="default: demo")
    demo.set_defaults(run=run_demo)

    bake = commands.add_parser("bake", help="bake every actor of a scene", allow_abbrev=False)
    bake.add_argument("input", type=Path, metavar="IN.blend")
    bake.add_argument(
        "-o", "--output", type=Path, metavar="OUT.blend", help="needed unless another output is asked for"
    )
    bake.add_argument("--report", type=Path, metavar="REPORT.json", help="write how each actor fared")
    bake.add_argument("--trajectories", type=Path, metavar="POSES.csv", help="write a row per actor and frame")
    bake.add_argument("--scene", metavar="NAME", help="default: the file's active scene")
    bake.add_argument("--frames", type=frame_range, metavar="FIRST-LAST", help="default: the scene's range")
    bake.add_argument("--from-frame", type=int, metavar="FRAME", help="keep the file's bake up to this frame")
    bake.add_argument("--seed", type=seed, help="default: the scene's seed")
    bake.add_argument(
        "--strict",
        action="store_true",
        help=f"exit with {NOT_ALL_ARRIVED} if an actor is blocked, unreachable or overridden",
    )
    bake.add_argument("--overwrite", action="store_true", help="allow OUT.blend to be IN.blend")
    bake.set_defaults(run=run_bake, refuse=bake.error)
    return parser


def run(arguments: list[str]) -> int:
    try:
        options = make_parser().parse_args(arguments)
        return options.run(options)
    except SystemExit as stop:
        return int(stop.code or 0)
    except (SetupError, OSError) as error:
        print("error:", *str(error).splitlines(), file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        print("error: interrupted", file=sys.stderr)
        return INTERRUPTED


def run_bake(options: argparse.Namespace) -> int:
    outputs = [path for path in (options.output, options.report, options.trajectories) if path]
    if not outputs:
        options.refuse("give -o, --report or --trajectories")
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise SetupError("Two outputs have the same path. Give each its own")
    for path in outputs:
        if (
            path.exists()
            and options.input.exists()
            and path.samefile(options.input)
            and not (options.overwrite and path is options.output)
        ):
            raise SetupError(f'"{path}" is the input. Write somewhere else, or allow it for -o with --overwrite')
    files.open_blend(options.input)
    scene = scene_named(options.scene)
    if options.frames:
        scene.frame_start, scene.frame_end = options.frames
    if options.seed is not None:
        settings_of(scene).seed = options.seed
        if not any(map(draws_from_seed, actors_in(scene))):
            print("warning:", NOTHING_RANDOM, file=sys.stderr)

    with files.replacing(outputs) as drafts:
        bake = bake_with_progress(scene, options.from_frame)
        if options.report:
            drafts[options.report].write_text(json.dumps(bake.report.to_dict(), indent=2) + "\n", "utf-8")
        if options.trajectories:
            with drafts[options.trajectories].open("w", encoding="utf-8", newline="") as file:
                write_trajectories(file, scene, bake)
        if options.output:
            files.save_blend(drafts[options.output])
    print(f"{outputs[0]}: {bake.report.summary()}")
    return NOT_ALL_ARRIVED if options.strict and (has_complained(bake.report) or bake.playback_faults) else 0


def has_complained(report: Report) -> bool:
    stuck = [f'"{name}" is {o.status}' for name, o in report.agents.items() if o.status in {"blocked", "unreachable"}]
    if stuck:
        print(
            f"error: {', '.join(stuck[:5])}{f', and {len(stuck) - 5} more' if len(stuck) > 5 else ''}", file=sys.stderr
        )
    return bool(stuck)


def run_demo(options: argparse.Namespace) -> int:
    for name in options.samples:
        if name not in samples.SAMPLES:
            raise SetupError(f'There is no sample "{name}". Choose from {", ".join(samples.SAMPLES)}')
    names = options.samples or list(samples.SAMPLES)
    for number, name in enumerate(names, 1):
        print(f"[{number}/{len(names)}] {name}: {samples.SAMPLES[name].description}", flush=True)
        with files.quiet():
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        scene = scene_named(None)
        samples.build(name, scene)
        report = bake_with_progress(scene).report
        blend, picture = options.output / f"{name}.blend", options.output / f"{name}.png"
        with files.replacing([blend]) as drafts:
            files.save_blend(drafts[blend])
        print(f"{blend}: {report.summary()}. Rendering {picture}", flush=True)
        with files.replacing([picture]) as drafts, files.quiet():
            render_sample(scene, samples.SAMPLES[name], drafts[picture])
    return 0


def scene_named(name: str | None) -> Scene:
    scene = bpy.context.scene if name is None else bpy.data.scenes.get(name)
    if scene is None:
        raise SetupError(f'There is no scene "{name}". Choose from {", ".join(bpy.data.scenes.keys())}')
    return scene


def bake_with_progress(scene: Scene, from_frame: int | None = None) -> Bake:
    told = time.monotonic()

    def tell(step: Step) -> None:
        nonlocal told
        if time.monotonic() - told > PROGRESS_EVERY:
            print(f"Baking {scene.name}: {step.overall:.0%}", file=sys.stderr, flush=True)
            told = time.monotonic()

    bake = run_steps(bake_in_steps(scene, from_frame=from_frame), tell)
    for warning in bake.report.warnings:
        print("warning:", warning, file=sys.stderr)
    return bake
