"""The `obstacle-avoid` command, which is also `python -m obstacle_avoid`."""

import sys

from . import cli, register, unregister


def main() -> int:
    register()
    try:
        return cli.run(sys.argv[1:])
    finally:
        unregister()


if __name__ == "__main__":
    sys.exit(main())
