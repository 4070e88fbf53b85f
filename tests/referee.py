"""Dos Rollos once more, roll by roll, straight from docs/rules.md. It imports nothing from the package.

Luck and choices come from outside: the dice, the cards turned up and the picks made. The referee
refuses any that the rules do not allow, and writes its own account of the game.
"""


class Referee:
    def __init__(self, cards, rules, bots, dice, draws, picks):
        self.cards, self.rules, self.bots = cards, rules, bots
        self.dice, self.draws, self.picks = dice, iter(draws), iter(picks)
        self.shuffled, self.under = set(range(len(cards))), []
        self.row, self.held = [None] * rules.row_size, [[] for _ in bots]
        self.roll, self.me, self.account = 0, 0, []
        self.left, self.misses = rules.rolls_per_turn, 0

    def effect(self, card, name):
        """Adds up one effect over a card's symbols."""
        card = self.cards[card]
        by_the_sheet = {
            "steals": card.bolt,
            "explosions": card.explosiva,
            "sweeps": card.ojos,
            "goes_under": card.stack,
            "unstealable": card.hand,
            "unexplodable": card.hand and self.rules.hand_blocks_explosion,
        }
        return by_the_sheet.get(name, 0) + sum(getattr(symbol.effects, name) for symbol in card.own_symbols)

    def matches(self, card, total):
        own = self.cards[card].own_symbols
        return self.cards[card].number == total or any(total in symbol.effects.also_on for symbol in own)

    def score(self, seat):
        start = self.rules.head_start[min(seat, len(self.rules.head_start) - 1)]
        return start + sum(self.cards[card].points for card in self.held[seat])

    def say(self, *what):
        self.account.append((self.roll, self.me, *what))

    def play(self):
        self.refill()
        self.settled()
        while self.roll < self.rules.max_rolls:
            if (winner := self.make_roll(sum(next(self.dice)))) is not None:
                return winner
        return None

    def make_roll(self, total):
        """Returns the winner, if this roll ends the game."""
        if not self.left:
            self.me, self.left = (self.me + 1) % len(self.bots), self.rules.rolls_per_turn
        self.roll, self.left = self.roll + 1, self.left - 1
        if any(card is not None and self.matches(card, total) for card in self.row):
            self.settle(total)
        elif self.rules.clear_row_after:
            self.misses += 1
            if self.misses == self.rules.clear_row_after:
                self.clear()
        scores = [self.score(seat) for seat in range(len(self.bots))]
        if not self.rules.equal_turns:
            return self.me if scores[self.me] >= self.rules.target else None
        ends = (self.me, self.left) == (len(scores) - 1, 0) and max(scores) >= self.rules.target
        return scores.index(max(scores)) if ends and scores.count(max(scores)) == 1 else None

    def clear(self):
        self.misses, present = 0, [(place, card) for place, card in enumerate(self.row) if card is not None]
        for place, card in present:
            self.row[place] = None
            self.under.append(card)
            self.say("cleared", place, card)
        if present:
            self.refill()
            self.settled()

    def settle(self, total):
        self.misses = 0
        present = [(place, card) for place, card in enumerate(self.row) if card is not None]
        matching = [(place, card) for place, card in present if self.matches(card, total)]
        won = present if any(self.effect(card, "sweeps") for _, card in matching) else matching
        for place, card in won:
            self.row[place] = None
            (self.under if self.effect(card, "goes_under") else self.held[self.me]).append(card)
            self.say("won", place, card)
        if self.rules.refill_before_actions:
            self.refill()
        acting = [card for _, card in (won if self.rules.swept_cards_act else matching)]
        self.left += sum(self.effect(card, "extra_rolls") for card in acting)
        for _ in range(sum(self.effect(card, "steals") for card in acting)):
            self.steal()
        for _ in range(sum(self.effect(card, "explosions") for card in acting)):
            self.explode()
        self.refill()
        self.settled()

    def refill(self):
        for place in range(self.rules.row_size):
            if self.row[place] is None and (self.shuffled or self.under):
                if self.shuffled:
                    card = next(self.draws)
                    self.shuffled.remove(card)
                else:
                    card = self.under.pop(0)
                    assert next(self.draws, card) == card  # the draws end where the kernel left a dead game
                self.row[place] = card
                self.say("turned up", place, card)

    def opponents(self):
        return [seat for seat in range(len(self.bots)) if seat != self.me]

    def pick(self, ranks):
        choice = next(self.picks)
        assert ranks[choice] == max(ranks.values())
        return choice

    def steal(self):
        bot = self.bots[self.me]
        owner = {
            card: seat for seat in self.opponents() for card in self.held[seat] if not self.effect(card, "unstealable")
        }
        if not owner:
            return self.say("no steal")
        lean = {"leader-hunter": 1, "underdog": -1}.get(bot, 0)
        card = self.pick(
            {c: (lean * self.score(s), self.cards[c].points * (bot != "random")) for c, s in owner.items()}
        )
        self.held[owner[card]].remove(card)
        self.held[self.me].append(card)
        return self.say("stole", owner[card], card)

    def explode(self):
        loses = {seat: [c for c in self.held[seat] if not self.effect(c, "unexplodable")] for seat in self.opponents()}
        lean = {"random": 0, "underdog": -1}.get(self.bots[self.me], 1)
        ranks = {seat: lean * self.score(seat) for seat, cards in loses.items() if cards}
        if not ranks:
            return self.say("no explosion")
        victim = self.pick(ranks)
        loses[victim] = sorted(card for card in loses[victim] if self.effect(card, "shields"))[:1] or loses[victim]
        self.held[victim] = [card for card in self.held[victim] if card not in loses[victim]]
        self.shuffled |= {*loses[victim], *self.under}
        self.under = []
        return self.say("exploded", victim)

    def settled(self):
        everywhere = [
            *self.shuffled,
            *self.under,
            *(c for c in self.row if c is not None),
            *(c for h in self.held for c in h),
        ]
        assert sorted(everywhere) == list(range(len(self.cards)))
        self.say("settled", *(self.score(seat) for seat in range(len(self.bots))), len(self.shuffled), len(self.under))
