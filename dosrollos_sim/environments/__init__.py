"""Offers the game to reinforcement learning."""
