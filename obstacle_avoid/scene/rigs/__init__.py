"""Car rigs: finding wheels, building a rig, and driving one."""
