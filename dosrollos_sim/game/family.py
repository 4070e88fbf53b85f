"""A seeded family of plausible decks, for asking whether a finding depends on the stand-in."""

from typing import Any

import numpy as np

from dosrollos_sim.game.cards import Card, make_card
from dosrollos_sim.game.deck import Deck

# Each feature is drawn uniformly and independently, so that its effect can be told from the others'.
# A seed must keep its decks, so these hold the sheet's five symbols and no later one.
SIZES = (40, 100)
MEAN_POINTS = (9.0, 14.0)
SHARES = {
    "bolt": (0.05, 0.35),
    "hand": (0.0, 0.3),
    "stack": (0.0, 0.25),
    "ojos": (0.01, 0.08),
    "explosiva": (0.01, 0.08),
}
SCHEMES = ("rarity", "number", "flat", "scattered")


def plausible_deck(seed: int, number: int) -> tuple[Deck, dict[str, Any]]:
    """Returns the family's deck of this number, and its features."""
    random = np.random.default_rng([seed, number])
    size, scheme = int(random.integers(SIZES[0], SIZES[1] + 1)), SCHEMES[random.integers(len(SCHEMES))]
    counts = {symbol: round(size * random.uniform(*share)) for symbol, share in SHARES.items()}
    ordinary = size - counts["ojos"] - counts["explosiva"]
    numbers = np.array(
        [2] * counts["ojos"] + [12] * counts["explosiva"] + [*np.resize(random.permutation(9) + 3, ordinary)]
    )
    symbols = [{2: ["ojos"], 12: ["explosiva"]}.get(number, []) for number in numbers]
    specials = size - ordinary
    for index in random.choice(np.arange(counts["ojos"], size), counts["bolt"], replace=False):
        symbols[index].append("bolt")
    # Apart, since a hand would protect nothing on a card that is never held.
    marked = random.choice(np.arange(specials, size), counts["hand"] + counts["stack"], replace=False)
    for n, index in enumerate(marked):
        symbols[index].append("hand" if n < counts["hand"] else "stack")
    worth = {
        "rarity": 2.0 + np.abs(numbers - 7),
        "number": numbers,
        "flat": np.ones(size),
        "scattered": random.uniform(1, 9, size),
    }[scheme]
    points = np.rint(worth / worth.mean() * random.uniform(*MEAN_POINTS)).astype(int)
    cards: list[Card] = [make_card(*card) for card in zip(numbers.tolist(), points.tolist(), symbols, strict=True)]
    features = {"size": size, "mean_points": float(points.mean()), "scheme": scheme}
    shares = {f"{symbol}_share": count / size for symbol, count in counts.items()}
    return Deck(tuple(cards), f"generated deck {number}", stand_in=True), features | shares
