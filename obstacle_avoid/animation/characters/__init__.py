"""From an agent's motion to its bones: clips are blended by speed, and the feet are then planted on the ground."""
