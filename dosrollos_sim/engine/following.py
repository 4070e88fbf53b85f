"""Takes a recorded game through the kernel's rules a step at a time, and refuses what could not have happened."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Literal, NamedTuple

from dosrollos_sim.engine.positions import distinct_moves
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.effects import can_be_kept, totals_of
from dosrollos_sim.game.position import Move
from dosrollos_sim.game.steps import GameRecord, Step
from dosrollos_sim.jit.link import Linker
from dosrollos_sim.kernel import pile, play
from dosrollos_sim.kernel.choices import NO_OPTION, has_option, legal_options
from dosrollos_sim.kernel.row import EMPTY, card_in
from dosrollos_sim.kernel.setups import make_setup, new_game
from dosrollos_sim.kernel.state import NOBODY, Game
from dosrollos_sim.kernel.turns import rolls_left_in, seat_at
from dosrollos_sim.reading.game_files import at_line
from dosrollos_sim.words import in_words, with_verb

Due = Literal["up", "wins", "steals", "explodes", "over"]  # the kind of step that the game waits for


class Moment(NamedTuple):
    """Holds a step, with the game before it, and after it and the cards that it turned up."""

    step: Step
    before: Game
    after: Game
    option: int  # of a steal or an explosion


class _CardWanted(Exception):
    """The kernel has to draw a card that has not been told yet."""


class Follower:
    """The kernel runs until it must draw a card. Once that card is told, the step is run again from its start."""

    def __init__(self, record: GameRecord, where: object = "the game") -> None:
        self.record, self.setup = record.with_steps(), make_setup(record.deck, record.rules, len(record.names))
        link = Linker(swaps={pile.draw: self._draw})
        self._settle, self._win, self._act_on = link(play.settle), link(play.win), link(play.act_on)
        self._clear_row = link(play.clear_row)
        self.moments: list[Moment] = []
        self.game, self._told, self._to_draw = new_game(self.setup), list[Card](), list[Card]()
        self._begin(Step("rolls"), self.game, self._settle)
        for step in record.steps:
            with at_line(where, step.line):
                self.take(step)

    def _draw(self, game: Game) -> int:
        if not self._to_draw:
            raise _CardWanted
        return self._take_from_pile(game, self._to_draw.pop(0))

    def _take_from_pile(self, game: Game, card: Card) -> int:
        for index in pile.could_come_next(game):
            if self.record.deck.cards[index] == card:
                return pile.draw_known(game, index)
        raise InputError(f"{self.record.deck.describe(card)} is not among the cards that are left to draw.")

    def _begin(self, step: Step, start: Game, stage: Callable[..., int], option: int = NO_OPTION) -> None:
        self.moments.append(Moment(step, self.game, start, option))
        self._start, self._stage = start, stage
        self._run([])

    def _run(self, told: list[Card]) -> None:
        game, self._to_draw = self._start.copy(), told[:]
        try:
            stage = self._stage(game, self.setup)
            while stage == play.ACT and not has_option(game, self.setup):
                stage = self._act_on(game, self.setup, NO_OPTION)
        except _CardWanted:
            self.due: Due = "up"
        else:
            is_over = stage == play.OVER or game.rolls >= self.record.rules.max_rolls or play.is_dead(game, self.setup)
            action: Due = "steals" if game.steals_left else "explodes"
            self.due = action if stage == play.ACT else "over" if is_over else "wins"
        self.game, self._told = game, told
        self.moments[-1] = self.moments[-1]._replace(after=game)

    @property
    def row(self) -> list[Card | None]:
        indexes = (card_in(self.game, self.setup, place) for place in range(self.record.rules.row_size))
        return [None if index == EMPTY else self.record.deck.cards[index] for index in indexes]

    @property
    def cards_left(self) -> Counter[Card]:
        return Counter(sorted(self.record.deck.cards[index] for index in pile.could_come_next(self.game)))

    @property
    def moves(self) -> dict[Move, int]:
        options = legal_options(self.game, self.setup) if self.due in ("steals", "explodes") else []
        return distinct_moves(self.game, self.record.deck, options)

    @property
    def can_join(self) -> bool:
        """Tells whether the table may still be set, which it may until the first card is turned up."""
        return all(step.kind in ("holds", "rolls") for step in self.record.steps)

    @property
    def roller(self) -> int:
        """Returns the seat that is to act or, with no action due, to make the next roll."""
        has_action = self.game.steals_left or self.game.explosions_left
        return self.game.me if has_action else seat_at(self.game, self.setup, self.game.rolls + 1)

    @property
    def winner(self) -> int:
        return play.winner_of(self.game, self.setup) if self.due == "over" else NOBODY

    @property
    def last_roll(self) -> int:
        """Returns the roll at which the game ends, unless a score changes first."""
        return self.game.last_roll if self.record.rules.equal_turns else self.record.rules.max_rolls

    def take(self, step: Step) -> None:
        if step.kind in ("holds", "rolls"):
            self._set_table(step)
        elif self.due != ("wins" if step.kind in ("misses", "clears") else step.kind):
            raise InputError(self._what_is_due())
        elif step.kind == "up":
            assert step.card
            self._run([*self._told, step.card])
        elif step.kind == "clears":
            if self.game.clear_at > self.last_roll:
                raise InputError("the row is not cleared before this game ends; is the rule clear_row_after missing?")
            self._begin(step, self.game, self._clear_row)
        elif step.kind in ("wins", "misses"):
            self._roll(step)
        else:
            self._act(step)
        self.record = self.record.with_steps(*self.record.steps, step)

    def _what_is_due(self) -> str:
        has = with_verb(self.record.names[self.roller], "has")
        return {
            "up": "the row has an empty place; first say which card was turned up, as in 'up 9'.",
            "wins": "the row is full and no steal or explosion is due, so a win comes next.",
            "steals": f"{has} a steal to make first.",
            "explodes": f"{has} someone to explode first.",
            "over": "the game is already over.",
        }[self.due]

    def _set_table(self, step: Step) -> None:
        if not self.can_join:
            raise InputError("held cards and the next to roll are told before the row, as a game is joined.")
        game, rules = self._start.copy(), self.record.rules
        if step.card is None:
            game.rolls = step.seat * rules.rolls_per_turn
            game.clear_at = game.rolls + self.setup.patience
        elif not can_be_kept(step.card):
            raise InputError(f"nobody can hold {self.record.deck.describe(step.card)}, which goes under the pile.")
        else:
            game.me = step.seat
            play.give(game, self.setup, self._take_from_pile(game, step.card))
            if game.score[step.seat] >= rules.target and not rules.equal_turns:
                raise InputError(f"with that card, {self.record.names[step.seat]} would already have won.")
        self.moments.pop()
        self._begin(step, game, self._settle)

    def _roll(self, step: Step) -> None:
        """Where a roll's number is not told, it is the first that it can be."""
        game, name = self.game.copy(), self.record.names[step.seat]
        per_round = self.setup.players * self.record.rules.rolls_per_turn
        if step.kind == "misses":
            roll = step.roll or game.rolls + (rolls_left_in(game, per_round) or per_round)
        else:
            roll = step.roll or next(n for n in count(game.rolls + 1) if seat_at(game, self.setup, n) == step.seat)
        if roll <= game.rolls:
            raise InputError(f"roll {roll:,} has been made already; the next is roll {game.rolls + 1:,}.")
        if roll > self.last_roll:
            raise InputError(f"the game would have ended before that roll, at roll {self.last_roll:,}.")
        if step.roll and roll - (step.kind == "wins") >= game.clear_at:
            raise InputError(f"the row would have been cleared at roll {game.clear_at:,}; write 'the row is cleared'.")
        game.rolls, game.clear_at = roll, max(game.clear_at, roll + 1)
        if step.kind == "misses":
            self._begin(step, game, self._settle)
            return
        if seat_at(game, self.setup, roll) != step.seat:
            raise InputError(f"roll {roll:,} is not made by {name}; leave out its number.")
        matching = [int(card is not None and step.total in totals_of(card)) for card in self.row]
        if not any(matching) or (step.card and step.card not in self.row):
            there = in_words([card if step.card else card.number for card in self.row if card])
            raise InputError(f"the row has no {step.card or step.total}; it has {there}.")
        game.me, game.matching[: len(matching)] = step.seat, matching
        self._begin(step, game, self._win)

    def _act(self, step: Step) -> None:
        move, moves, names = Move(step.victim + 1, step.card), self.moves, self.record.names
        if step.seat != self.game.me:
            raise InputError(self._what_is_due())
        if move not in moves:
            legal = in_words([one.in_words(self.record.deck, names) for one in list(moves)[:4]], "or")
            raise InputError(f"{names[step.seat]} cannot {move.in_words(self.record.deck, names)}, but could {legal}.")
        self._begin(step, self.game, partial(self._act_on, option=moves[move]), moves[move])
