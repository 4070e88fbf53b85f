"""Users' own rules: reading a rulebook, and the game that its steps are handed."""
