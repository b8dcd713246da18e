"""Routes for capsules, found straight from the scenery."""
