"""Opening and writing files for the command line: one clear line on failure, and never half a file."""

from __future__ import annotations

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import bpy

from ..errors import SetupError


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
    """With its workspaces and its active view layer. Scripts in the file do not run."""
    if not path.is_file():
        raise SetupError(f'"{path}" does not exist. Check the path')
    try:
        with quiet():
            bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=True, use_scripts=False)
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
    """Blender does not notice when writing a compressed file fails, so the file is read back."""
    libraries: Any = bpy.data.libraries
    try:
        with quiet():
            bpy.ops.wm.save_as_mainfile(filepath=str(path.resolve()), copy=True, compress=True)
            with libraries.load(str(path.resolve())):
                pass
    except (RuntimeError, OSError):
        raise OSError("Blender could not write all of it") from None


@contextmanager
def replacing(paths: list[Path]) -> Iterator[dict[Path, Path]]:
    """A draft beside each path. They take the paths' places only if all are written whole."""
    targets = {path: checked_output(path).resolve() for path in paths}  # a symbolic link is written through
    drafts = {
        path: target.with_name(f".{target.stem}.{os.getpid()}.draft{path.suffix}") for path, target in targets.items()
    }
    try:
        for draft in drafts.values():  # an unusable folder is found before the work is done
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.touch()
            draft.unlink()  # or Blender would keep it as a backup
        yield drafts
        for path, draft in drafts.items():
            with draft.open("ab") as file:
                os.fsync(file.fileno())  # a network drive reports a full quota only now
            if path.exists():
                shutil.copymode(path, draft)
        for path, draft in drafts.items():
            os.replace(draft, targets[path])
    except OSError as error:
        names = ", ".join(f'"{path}"' for path in paths)
        raise OSError(
            f"{names} cannot be written: {error.strerror or error}. Check the folder and its free space"
        ) from None
    finally:
        for draft in drafts.values():
            for leftover in (draft, draft.with_name(f"{draft.name}@")):  # Blender writes to the second first
                with suppress(OSError):
                    leftover.unlink()


def checked_output(path: Path) -> Path:
    if path.is_dir():
        raise SetupError(f'"{path}" is a folder. Name a file')
    return path
