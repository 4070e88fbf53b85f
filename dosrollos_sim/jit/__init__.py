"""Turns plain functions into machine code, and keeps it. Only `intrinsics` and `build` import numba."""
