"""The `obstacle-avoid` command, which is also `python -m obstacle_avoid`."""

import sys

from . import register
from .cli import commands


def main() -> int:
    register()
    return commands.run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
