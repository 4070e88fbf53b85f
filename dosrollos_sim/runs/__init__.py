"""A run: its folder, its checkpoints, and the formats in which it is stored."""
