"""Geometry queries against BVHTrees. Nothing here knows about Blender's scene, goals or time steps."""
