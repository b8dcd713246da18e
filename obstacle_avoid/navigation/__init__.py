"""Route planning: a start, a goal and a shape go in, and a route comes out."""
