"""Watchers follow games from inside the kernel, and keep counts or a log of their own."""
