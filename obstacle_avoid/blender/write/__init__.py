"""A bake in the file: its actions, its saved record, installing and clearing it, and CSV export."""
