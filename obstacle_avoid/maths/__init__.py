"""Arrays, transforms and polylines. Nothing here imports the rest of the project."""
