"""Plays matches in chunks: a chunk is a pure function of a match and a range of deals, and chunks add."""
