"""Compares, ranks and improves bots."""
