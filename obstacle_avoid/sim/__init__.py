"""The simulation: from a Shot to a Motion. It never touches bpy, the clock or global random state."""
