"""Solves a tiny edition exactly, by following the referee down every throw, draw and tie."""

from functools import cache
from pathlib import Path

import numpy as np
from referee import Referee
from scipy import sparse

SYMBOLS = "[symbols]\nshield = { shields = true }\nagain = { extra_rolls = 2 }\nwild = { also_on = [7, 9] }\n"


class _Fork(Exception):
    """There are this many equally likely ways to go on."""


class _Explorer(Referee):
    """Greedy plays in every seat. `path` says which way to take at each fork."""

    def __init__(self, cards, rules, players, state, path):
        super().__init__(cards, rules, ["greedy"] * players, None, (), ())
        self.path, self.draws = iter(path), self
        if state:
            row, under, shuffled, held, self.me, self.left, self.misses = state
            self.row, self.under, self.shuffled, self.held = (
                list(row),
                list(under),
                set(shuffled),
                list(map(list, held)),
            )

    def one_of(self, options):
        if (n := next(self.path, None)) is None:
            raise _Fork(len(options))
        return options[n]

    def __next__(self):
        if not self.shuffled:
            raise StopIteration
        return self.one_of(sorted(self.shuffled))

    def pick(self, ranks):
        return self.one_of([option for option in ranks if ranks[option] == max(ranks.values())])

    def state(self):
        held = tuple(map(frozenset, self.held))
        return tuple(self.row), tuple(self.under), frozenset(self.shuffled), held, self.me, self.left, self.misses


def solve(cards, rules, players):
    """Returns each seat's chance to win, and the mean rolls of a finished game."""

    @cache
    def outcomes(state, total, path=()):
        game = _Explorer(cards, rules, players, state, path)
        try:
            winner = game.make_roll(total) if state else game.refill()
        except _Fork as fork:
            ways = fork.args[0]
            return [(p / ways, end) for n in range(ways) for p, end in outcomes(state, total, (*path, n))]
        return [(1, game.state() if winner is None else winner)]

    states, edges = [*range(players), None], []
    index = {state: n for n, state in enumerate(states)}
    for n, state in enumerate(states):
        for total in range(2, 13) if n >= players else ():
            for chance, end in outcomes(state, total):
                if index.setdefault(end, len(states)) == len(states):
                    states.append(end)
                edges.append((chance * (6 - abs(7 - total)) / 36, index[end], n))
    chances, *places = zip(*edges, strict=True)
    matrix = sparse.csr_array((chances, places), shape=(len(states),) * 2)
    now, wins, rolls = matrix[:, [players]].toarray().ravel(), np.zeros(players), 0
    for roll in range(1, 1001):  # a game that nobody can win is left over
        now = matrix @ now
        wins, rolls = wins + now[:players], rolls + roll * now[:players].sum()
    return wins, rolls / wins.sum()


TINY_EDITIONS = [
    (["6:2 shield", "8:3 again bolt", "12:2 explosiva wild", "5:3"], {"target": 6}),
    (["6:2 again", "8:3 wild", "4:2 bolt", "5:2"], {"target": 5, "clear_row_after": 2, "equal_turns": True}),
]


def edition(cards, more=SYMBOLS):
    Path("edition.toml").write_text(f"cards = {cards!r}\n{more}")
    return "edition.toml"
