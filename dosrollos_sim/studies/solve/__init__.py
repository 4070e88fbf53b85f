"""Learns to play one game, and examines what was learnt."""
