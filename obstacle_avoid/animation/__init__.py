"""From a Motion to channel values: transforms, car rigs, clips and key reduction. Nothing here imports `bpy`."""
