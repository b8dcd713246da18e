"""The command line: `obstacle-avoid` from the wheel, and `blender -c obstacle_avoid` from the extension."""
