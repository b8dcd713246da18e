"""Taking over from a bake on some frame. All that is known of the past is what its keys and its report hold."""
