"""Whole bakes, timed beside their peers in one run."""
