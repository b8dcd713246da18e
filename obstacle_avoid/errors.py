"""The one error that users are meant to see."""


class SetupError(Exception):
    """Something in the scene must be corrected first. The message names the object and the fix."""
