"""Turns plain functions into machine code, and keeps it."""
