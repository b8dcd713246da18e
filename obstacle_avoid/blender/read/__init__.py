"""From a scene to a Shot, and the validation of the scene."""
