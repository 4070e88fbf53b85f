"""Importing this lets Gymnasium make the game: `gymnasium.make("dosrollos_sim.gym:DosRollos-v0", players=4)`."""

import gymnasium

gymnasium.register("DosRollos-v0", "dosrollos_sim.environments.single:LearnersTable")
