"""Cars, one object each."""
