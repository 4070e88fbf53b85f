"""Figures for each distinct card and each number, from the counts of kernel/watchers/stays.py."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from dosrollos_sim.analysis.intervals import Estimate, Resampled
from dosrollos_sim.analysis.measures import ratio
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.game.cards import NUMBERS, Card, symbols_of
from dosrollos_sim.game.deck import Deck

_LEAST_APART = 0.02  # so that a deck of nearly equal cards has no outliers
_MOST_APART = 3  # kinds of card, at each end


class _Cards:
    """Holds some of a deck's cards, taken together."""

    def __init__(self, indexes: list[int], batches: Sequence[Tally]) -> None:
        self._indexes, self._batches = indexes, batches

    def _sum(self, tally: Tally, count: str) -> int:
        return int(tally[count][self._indexes].sum())

    def _estimate(
        self, value: Callable[[Tally], float], step: Callable[[Tally], float], comparisons: int = 1
    ) -> Estimate:
        return Resampled.of(value, self._batches, step).estimate(comparisons)

    def per_game(self, count: str) -> Estimate:
        """Returns the count in a game, for one copy."""
        copies = len(self._indexes)
        return self._estimate(
            lambda tally: ratio(self._sum(tally, count), copies * tally.finished),
            lambda tally: ratio(1, copies * tally.finished),
        ).within(0, np.inf)

    def rolls_in_row(self) -> Estimate:
        """Returns the rolls that it waits, for each time that one is turned up."""

        def value(tally: Tally) -> float:
            return ratio(self._sum(tally, "chances"), self._sum(tally, "seen"))

        return self._estimate(value, lambda tally: ratio(value(tally) + 1, self._sum(tally, "seen"))).within(0, np.inf)

    def share_of_row(self) -> float:
        return ratio(
            sum(self._sum(batch, "chances") for batch in self._batches), sum(b.total("chances") for b in self._batches)
        )

    def effect(self, comparisons: int = 1) -> Estimate:
        """Estimates the effect on the roller's chance to win: rolling the card's number, against rolling anything
        else, with it in the row.

        The dice alone decide which of the two happens, so this is an effect, and no mere sign of being ahead.
        """

        def value(tally: Tally) -> float:
            hit, hit_won = self._sum(tally, "matches"), self._sum(tally, "winners_matches")
            missed, missed_won = self._sum(tally, "chances") - hit, self._sum(tally, "winners_chances") - hit_won
            return ratio(hit_won, hit) - ratio(missed_won, missed)

        return self._estimate(value, lambda tally: ratio(1, self._sum(tally, "matches")), comparisons).within(-1, 1)


def _outliers(deck: Deck, effects: dict[Card, Estimate]) -> dict[Card, str]:
    """Finds the few kinds at either end that a clear gap parts from all the rest, wider than the deck's middle half."""
    known = {card: effect for card, effect in effects.items() if not np.isnan(effect.value)}
    if not known:
        return {}
    lower, upper = np.percentile([known[card].value for card in deck.cards if card in known], [25, 75])
    gap, found = max(upper - lower, _LEAST_APART), dict[Card, str]()
    for word, sign in (("strong", 1), ("weak", -1)):
        ranked = sorted(known, key=lambda card: -sign * known[card].value)
        for few in range(1, min(_MOST_APART + 1, len(ranked))):
            nearest = min(sign * end for card in ranked[:few] for end in known[card][1:3])
            if nearest - gap > max(sign * value for value in (known[ranked[few]].value, lower, upper)):
                found |= dict.fromkeys(ranked[:few], word)
    return found


def card_rows(deck: Deck, batches: Sequence[Tally]) -> list[dict[str, Any]]:
    kinds = {
        card: _Cards([n for n, other in enumerate(deck.cards) if other == card], batches)
        for card in sorted(set(deck.cards))
    }
    effects = {card: cards.effect() for card, cards in kinds.items()}
    outliers = _outliers(deck, {card: cards.effect(len(kinds)) for card, cards in kinds.items()})
    rows = []
    for card, cards in kinds.items():
        rows.append(
            {"card": str(card), "name": deck.card_names.get(card, ""), "number": card.number, "points": card.points}
            | {"symbols": "+".join(symbols_of(card)), "count": deck.cards.count(card)}
            | {
                key: end
                for count in ("seen", "won", "stolen")
                for key, end in cards.per_game(count).columns(count).items()
            }
            | cards.rolls_in_row().columns("rolls_in_row")
            | effects[card].columns("effect")
            | {"outlier": outliers.get(card, "")}
        )
    return rows


def number_rows(deck: Deck, batches: Sequence[Tally]) -> list[dict[str, Any]]:
    rows = []
    for number in NUMBERS:
        indexes = [n for n, card in enumerate(deck.cards) if card.number == number]
        cards = _Cards(indexes, batches)
        shares = {"share_of_deck": len(indexes) / len(deck), "share_of_row": cards.share_of_row()}
        rows.append({"number": number} | shares | cards.rolls_in_row().columns("rolls_in_row"))
    return rows
