"""Roads in, lanes out: junctions, the lane graph, the legal way over it, and the line that a car drives along that."""
