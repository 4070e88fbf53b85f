"""Plays on an NVIDIA GPU, from the same rules and the same bots. All use of numba-cuda is in this folder."""
