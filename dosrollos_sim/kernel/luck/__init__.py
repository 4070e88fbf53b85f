"""Measures each seat's luck with the dice, so that it can be taken out of a win rate. See docs/methods.md."""
