"""Tells one game again, and reviews its luck and skill."""
