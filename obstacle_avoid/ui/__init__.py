"""Operators, panels, the live preview and the overlay."""
