"""Plays one match, and exports its games and decisions."""
