"""The game itself, written once.

Everything here is plain Python in the subset that numba compiles. It runs as it stands under
`--backend python`; `jit.link` compiles the same functions for the CPU and the GPU.
"""
