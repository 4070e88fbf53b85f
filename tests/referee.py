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

    def score(self, seat):
        start = self.rules.head_start[min(seat, len(self.rules.head_start) - 1)]
        return start + sum(self.cards[card].points for card in self.held[seat])

    def say(self, *what):
        self.account.append((self.roll, self.me, *what))

    def play(self):
        self.refill()
        self.settled()
        round_length = self.rules.rolls_per_turn * len(self.bots)
        while self.roll < self.rules.max_rolls:
            self.me = self.roll // self.rules.rolls_per_turn % len(self.bots)
            self.roll += 1
            total = sum(next(self.dice))
            if any(card is not None and self.cards[card].number == total for card in self.row):
                self.settle(total)
            scores = [self.score(seat) for seat in range(len(self.bots))]
            if not self.rules.equal_turns:
                if scores[self.me] >= self.rules.target:
                    return self.me
            elif self.roll % round_length == 0 and max(scores) >= self.rules.target and scores.count(max(scores)) == 1:
                return scores.index(max(scores))
        return None

    def settle(self, total):
        present = [(place, card) for place, card in enumerate(self.row) if card is not None]
        matching = [(place, card) for place, card in present if self.cards[card].number == total]
        won = present if any(self.cards[card].ojos for _, card in matching) else matching
        for place, card in won:
            self.row[place] = None
            (self.under if self.cards[card].stack else self.held[self.me]).append(card)
            self.say("won", place, card)
        if self.rules.refill_before_actions:
            self.refill()
        acting = [self.cards[card] for _, card in (won if self.rules.swept_cards_act else matching)]
        for _ in range(sum(card.bolt for card in acting)):
            self.steal()
        for _ in range(sum(card.explosiva for card in acting)):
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
        owner = {card: seat for seat in self.opponents() for card in self.held[seat] if not self.cards[card].hand}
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
        safe = self.rules.hand_blocks_explosion
        loses = {seat: [c for c in self.held[seat] if not (safe and self.cards[c].hand)] for seat in self.opponents()}
        lean = {"random": 0, "underdog": -1}.get(self.bots[self.me], 1)
        ranks = {seat: lean * self.score(seat) for seat, cards in loses.items() if cards}
        if not ranks:
            return self.say("no explosion")
        victim = self.pick(ranks)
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
