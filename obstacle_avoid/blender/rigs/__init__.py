"""Car rigs: finding wheels, building a rig, and recognising one."""
