"""Solves a tiny game exactly, as a Markov chain. It imports nothing from the package.

The deck may have one stack card, so that the order of the row does not matter.
"""

from collections import namedtuple

import numpy as np
from helpers import deck_of
from scipy import sparse

ROW, SHUFFLED, UNDER = "row", "shuffled", "under"
# `where` gives each card's place: a seat or one of the above. `roll` counts through one round.
State = namedtuple("State", "where roll phase steals explosions")


class Chain:
    def __init__(
        self,
        cards,
        target,
        bots,
        start=None,
        row_size=3,
        equal_turns=False,
        head_start=(0, 0, 0),
        hand_blocks_explosion=False,
        swept_cards_act=True,
        refill_before_actions=True,
    ):
        self.hand_blocks, self.swept_act, self.refill_first = (
            hand_blocks_explosion,
            swept_cards_act,
            refill_before_actions,
        )
        self.row_size, self.equal_turns, self.head_start = row_size, equal_turns, head_start
        self.cards, self.target, self.bots = cards, target, bots
        self.start = start or State((SHUFFLED,) * len(cards), 2 * len(bots) - 1, "refill", 0, 0)
        self.index, self.states, self.wins = {self.start: 0}, [self.start], None
        self.solve()
        for _ in range(4 if "best" in bots else 0):  # policy iteration: the bot 'best' goes by the last chances
            self.solve()

    def solve(self):
        edges, bots = [], self.bots
        for state in self.states:
            for chance, following in self.steps(state):
                if self.index.setdefault(following, len(self.states)) == len(self.states):
                    self.states.append(following)
                edges.append((chance, self.index[state], self.index[following]))
        chances, sources, targets = zip(*edges, strict=True)
        self.matrix = sparse.csr_array((chances, (sources, targets)), shape=(len(self.states),) * 2)
        self.wins = self.expected(
            [[s.phase == "over" and self.winner(s) == n for n in range(len(bots))] for s in self.states]
        )

    def expected(self, rewards):
        """From each state, the expected sum of the rewards of all states that the game goes through."""
        total = step = np.array(rewards, float)
        while np.abs(step).max() > 1e-10:
            step = self.matrix @ step
            total = total + step
        return total

    def score(self, state, seat):
        held = (card for card, place in zip(self.cards, state.where, strict=True) if place == seat)
        return self.head_start[seat] + sum(card.points for card in held)

    def winner(self, state):
        scores = [self.score(state, seat) for seat in range(len(self.bots))]
        if not self.equal_turns:
            return state.roll // 2 if scores[state.roll // 2] >= self.target else None
        alone_ahead = max(scores) >= self.target and scores.count(max(scores)) == 1
        return scores.index(max(scores)) if alone_ahead and state.roll == 2 * len(self.bots) - 1 else None

    def at(self, state, *places):
        return [card for card, place in enumerate(state.where) if place in places]

    def moved(self, state, moves, **changes):
        return state._replace(where=tuple(moves.get(card, place) for card, place in enumerate(state.where)), **changes)

    def options(self, state):
        """Each legal option as (victim, card): (the roller's ranking of it, the state that follows)."""
        me, found = state.roll // 2, {}
        bot = self.bots[me]
        for victim in set(range(len(self.bots))) - {me}:
            held, score = self.at(state, victim), self.score(state, victim)
            if state.steals:
                lean = {"leader-hunter": 1, "underdog": -1}.get(bot, 0)
                for card in (card for card in held if not self.cards[card].hand):
                    rank = (lean * score, self.cards[card].points * (bot != "random"))
                    found[victim, card] = rank, self.moved(state, {card: me}, steals=state.steals - 1)
            elif held := [card for card in held if not (self.hand_blocks and self.cards[card].hand)]:
                back = dict.fromkeys(held + self.at(state, UNDER), SHUFFLED)
                rank = {"random": 0, "underdog": -score}.get(bot, score)
                found[victim, None] = rank, self.moved(state, back, explosions=state.explosions - 1)
        if bot == "best":
            return {
                move: (0 if self.wins is None else round(self.win_chance(after, me), 9), after)
                for move, (_, after) in found.items()
            }
        return found

    @staticmethod
    def state_of(cards, position):
        places = {card: seat for seat, held in enumerate(position.held) for card in held}
        places |= dict.fromkeys(position.row, ROW) | dict.fromkeys(position.under, UNDER)
        roll = 2 * (position.roller - 1) + position.roll - 1
        return State(
            tuple(places.get(card, SHUFFLED) for card in cards), roll, "act", position.steals, position.explosions
        )

    def steps(self, state):
        if state.phase == "roll":
            yield from self.rolls(state)
        elif state.phase == "refill":
            pile = self.at(state, SHUFFLED) or self.at(state, UNDER)
            if pile and len(self.at(state, ROW)) < self.row_size:
                yield from ((1 / len(pile), self.moved(state, {card: ROW})) for card in pile)
            elif state.steals or state.explosions:
                yield 1, state._replace(phase="act")
            else:
                yield 1, state._replace(phase="roll" if self.winner(state) is None else "over")
        elif state.phase == "act":
            if not state.steals and not state.explosions:
                yield 1, state._replace(phase="refill")
            elif options := list(self.options(state).values()):
                best = [rank == max(rank for rank, _ in options) for rank, _ in options]
                yield from (
                    (is_best / sum(best), following) for is_best, (_, following) in zip(best, options, strict=True)
                )
            else:
                yield (
                    1,
                    state._replace(steals=state.steals - 1)
                    if state.steals
                    else state._replace(explosions=state.explosions - 1),
                )

    def rolls(self, state):
        row, state = self.at(state, ROW), state._replace(roll=(state.roll + 1) % (2 * len(self.bots)))
        for total in range(2, 13):
            won = matched = [card for card in row if self.cards[card].number == total]
            if any(self.cards[card].ojos for card in won):
                won = row
            moves = {card: UNDER if self.cards[card].stack else state.roll // 2 for card in won}
            steals, explosions = (
                sum(getattr(self.cards[card], symbol) for card in (won if self.swept_act else matched))
                for symbol in ("bolt", "explosiva")
            )
            phase = "refill" if self.refill_first else "act"
            following = self.moved(state, moves, phase=phase, steals=steals, explosions=explosions)
            if not won and self.winner(state) is None:
                following = state
            yield (6 - abs(7 - total)) / 36, following

    def win_chance(self, state, seat):
        return self.wins[self.index[state], seat]

    def chance_at_scores(self, scores):
        """The first seat's, over all the times that it is about to begin its turn with these scores."""
        round_over, seats = 2 * len(self.bots) - 1, range(len(self.bots))
        visits = np.array(
            [
                s.phase == "roll" and s.roll == round_over and [self.score(s, n) for n in seats] == scores
                for s in self.states
            ]
        )
        return self.expected(visits * self.wins[:, 0])[0] / self.expected(visits)[0]

    def regret(self, seat):
        """The expected sum, over a game's choices by this seat, of the best option's win chance less the bot's."""

        def loss(state):
            acting = state.phase == "act" and state.roll // 2 == seat and (state.steals or state.explosions)
            chances = [self.win_chance(after, seat) for _, after in self.options(state).values()] if acting else []
            return max(chances) - self.win_chance(state, seat) if chances else 0

        return self.expected([loss(state) for state in self.states])[0]


DECK = deck_of("2:4 ojos", "5:3 bolt", "6:2 hand", "7:5", "8:9 stack bolt", "12:1 explosiva bolt")


CARDS = sorted(DECK.cards)  # by number, the order of the states written out below
