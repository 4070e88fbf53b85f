"""Turns users' files and typed text into game data. What is unclear is refused, never guessed."""
