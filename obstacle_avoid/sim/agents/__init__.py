"""Capsule agents, stepped together as arrays."""
