"""Everything that reads or changes Blender's data.

Imports run one way: the shared modules here, `rigs`, `write`, `read`, `setup`, then `bake`, `preview` and `world`.
"""
