"""Between Blender and the simulation: settings, reading a Shot, car rigs, and writing and clearing keys."""
