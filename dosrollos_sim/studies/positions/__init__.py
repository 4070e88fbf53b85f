"""Answers questions about one position."""
