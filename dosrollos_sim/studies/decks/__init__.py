"""Measures a deck, and searches for a better one."""
