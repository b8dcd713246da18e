"""The entry point that Blender needs at an extension's root. Imports are lazy, so that tools can load this file."""


def register() -> None:
    from . import obstacle_avoid

    obstacle_avoid.register()


def unregister() -> None:
    from . import obstacle_avoid

    obstacle_avoid.unregister()
