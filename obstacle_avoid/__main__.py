"""The `obstacle-avoid` command, which is also `python -m obstacle_avoid`."""

import sys

from . import cli, register


def main() -> int:
    register()
    return cli.run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
