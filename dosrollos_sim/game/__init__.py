"""Cards, decks, rules and positions: plain data."""
