"""The studies' default sizes and bots. They stand apart so that `--help` can show them without importing numpy."""

from types import SimpleNamespace

SHARED = SimpleNamespace(backend="cpu", seating="balanced", cancel_luck=True, pace=8.0)

SIMULATE = SimpleNamespace(bots="greedy,leader-hunter", games=1_000_000, margin=0.05, cancel_luck=None)
TOURNAMENT = SimpleNamespace(most=300_000, players=4)
EXPERIMENT = SimpleNamespace(cancel_luck=False)
ROBUSTNESS = SimpleNamespace(bots=SIMULATE.bots, most=250_000, decks=100, cancel_luck=None)
COMPARE = SimpleNamespace(few=1000, many=1_000_000, examples=3)
TUNE = SimpleNamespace(field="greedy", games=50_000, generations=20)
REGRET = SimpleNamespace(opponents="greedy", games=1000, rollouts=3000)
SOLVE = SimpleNamespace(players=4)
BALANCE = SimpleNamespace(most=200_000, players=(2, 3, 4, 5, 6), bot="greedy")
DESIGN = SimpleNamespace(players=4, change=("counts", "points"), bot="greedy")
ADVISE = SimpleNamespace(bots="expert", heat=100_000, final=1_000_000)
ODDS = SimpleNamespace(bots="champion", rollouts=40_000)
