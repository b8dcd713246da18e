"""Set up an environment in the checkout, then run the demo, the tests, the linters or the benchmarks in it.

python3.11 tools/run.py demo|test|lint|bench [--bpy VERSION] [arguments to pass on]
"""

import argparse
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Each bpy with the NumPy that the same Blender ships, and the Python that it is built for.
BLENDERS = {"4.2": ("numpy==1.24.3", (3, 11)), "4.5": ("numpy==1.26.*", (3, 11)), "5.2": ("numpy>=2", (3, 13))}
TASKS = {
    "demo": ([], [["obstacle_avoid", "demo"]]),
    "test": (["pytest", "hypothesis"], [["pytest"]]),
    "lint": (
        ["ruff==0.17.*", "mypy==2.5.*", "fake-bpy-module-4.5"],
        [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"]],
    ),
    "bench": (["pyrvo", "jupedsim==1.2.*"], [["benchmarks.run"]]),
}
LINUX_LIBRARIES = (
    "libgl1 libx11-6 libxext6 libxfixes3 libxi6 libxrender1 libxkbcommon0 libsm6 libice6 libxxf86vm1 libgomp1"
)


def environment(version: str, packages: list[str]) -> Path:
    """The Python of an environment that has this bpy and these packages."""
    numpy, wanted = BLENDERS[version]
    folder = ROOT / f".venv-{version}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        if sys.version_info[:2] != wanted:
            sys.exit(f"error: bpy {version} needs Python {wanted[0]}.{wanted[1]}. Run this script with that")
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    record = folder / "installed.txt"
    installed = record.read_text().split() if record.exists() else []
    needed = [f"bpy=={version}.*", numpy, *packages]
    if not set(needed) <= set(installed):
        print(f"Installing {' '.join(needed)} into {folder.name}", flush=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *needed], check=True)
        provide_libraries(python)
        record.write_text("\n".join({*installed, *needed}))
    return python


def provide_libraries(python: Path) -> None:
    """bpy links against X11 and OpenGL even without a window, and a bare Linux image has neither."""
    attempt = subprocess.run([python, "-c", "import bpy"], capture_output=True, text=True)
    if "cannot open shared object file" not in attempt.stderr:
        return
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        sys.exit(f"error: bpy needs system libraries. On Debian or Ubuntu: sudo apt-get install {LINUX_LIBRARIES}")
    subprocess.run(["apt-get", "update", "-qq"], check=True)
    subprocess.run(["apt-get", "install", "-y", "-qq", *LINUX_LIBRARIES.split()], check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("--bpy", choices=BLENDERS, default="5.2" if sys.version_info[:2] == (3, 13) else "4.5")
    options, rest = parser.parse_known_args()
    packages, commands = TASKS[options.task]
    try:
        python = environment(options.bpy, packages)
        for command in commands:
            subprocess.run([python, "-m", *command, *rest], cwd=ROOT, check=True)
    except subprocess.CalledProcessError as error:
        return error.returncode
    return 0


if __name__ == "__main__":
    sys.exit(main())
