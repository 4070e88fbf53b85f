"""Turns a bot's Python into machine code."""
