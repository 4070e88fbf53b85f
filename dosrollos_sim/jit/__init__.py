"""Turns plain functions into machine code, and keeps it. All use of numba's and llvmlite's internals is here."""
