"""Opening and writing files for the command line: one clear line on failure, and never half a file."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path

import bpy

from .errors import SetupError


@contextmanager
def quiet() -> Iterator[None]:
    """Silence what Blender prints, from C too, which would bury our one line."""
    flush()
    saved = os.dup(1), os.dup(2)
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        try:
            for descriptor in (1, 2):
                os.dup2(nowhere.fileno(), descriptor)
            yield
        finally:
            flush()
            for descriptor, copy in zip((1, 2), saved):
                os.dup2(copy, descriptor)
                os.close(copy)


def flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    if os.name == "posix":
        ctypes.CDLL(None).fflush(None)


def open_blend(path: Path) -> None:
    """Scripts and Python drivers in the file do not run."""
    if not path.is_file():
        raise SetupError(f'"{path}" does not exist. Check the path')
    try:
        with quiet():
            bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise SetupError(
            f'"{path}" cannot be read by Blender {bpy.app.version_string}: it is cut short, no .blend file, '
            f"or from a newer version. Blender says: {' '.join(str(error).removeprefix('Error: ').split())}"
        ) from None
    major, minor, _ = bpy.data.version
    if (major, minor) > bpy.app.version[:2]:
        raise SetupError(
            f'"{path}" was saved by Blender {major}.{minor}, so {bpy.app.version_string} would lose data. '
            "Use the newer one"
        )


def save_blend(path: Path) -> None:
    try:
        with quiet():
            bpy.ops.wm.save_as_mainfile(filepath=str(path.resolve()), copy=True, compress=True)
    except RuntimeError as error:
        raise OSError(" ".join(str(error).removeprefix("Error: ").split())) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft beside `path` that takes its place only if all goes well. Entering fails if the folder is unusable."""
    if path.is_dir():
        raise SetupError(f'"{path}" is a folder. Name a file')
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.stem}.{os.getpid()}.draft{path.suffix}")
    draft.touch()
    draft.unlink()  # or Blender would keep it as a backup
    try:
        yield draft
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            draft.unlink()
