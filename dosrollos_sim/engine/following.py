"""Takes a recorded game through the kernel's rules a step at a time, and refuses what could not have happened."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal

from dosrollos_sim.engine.moments import KNOWN, Moment, Timing, Timings, last_roll, next_roll_of
from dosrollos_sim.engine.positions import certain_winner, distinct_moves
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import MAX_POINTS, Card, can_be_kept, most_actions, totals_of
from dosrollos_sim.game.position import Move
from dosrollos_sim.game.steps import SETTING, GameRecord, Step
from dosrollos_sim.jit.link import Linker
from dosrollos_sim.kernel import pile, play
from dosrollos_sim.kernel.choices import NO_OPTION, has_option
from dosrollos_sim.kernel.dice import rolls_left_in, seat_at
from dosrollos_sim.kernel.row import row_of
from dosrollos_sim.kernel.setups import make_setup, new_game
from dosrollos_sim.kernel.state import NOBODY, Game, Setup, is_action_due
from dosrollos_sim.words import in_words, with_verb

Due = Literal["up", "wins", "steals", "explodes", "over"]  # the kind of step that the game waits for
_USUAL_MISS = 0.8  # the chance that a roll misses a row which nobody has told


class _CardWanted(Exception):
    """The kernel has to draw a card that has not been told yet."""


class _DiceWanted(Exception):
    """The kernel has to roll, and the next win has not been told yet."""


def _no_dice(game: Game, setup: Setup) -> int:
    raise _DiceWanted


class Follower:
    """The kernel runs until it must draw a card. Once that card is told, the step is run again from its start."""

    def __init__(self, record: GameRecord, where: object = "the game") -> None:
        self.record, self.setup = record.with_steps(), make_setup(record.deck, record.rules, len(record.names))
        link = Linker(swaps={pile.draw: self._draw, play.roll: _no_dice, play.throw: _no_dice})
        self._settle, self._win, self._act_on = link(play.settle), link(play.win), link(play.act_on)
        self._clear_row, self._refill, self._play_on = link((play.clear_row, play.refill, play.play_on))
        self._timings, self._owes_cards = KNOWN, False
        self.moments: list[Moment] = []
        self.game, self._told, self._to_draw = new_game(self.setup), list[Card](), list[Card]()
        self._begin(Step("rolls"), self.game, self._settle)
        for step in record.steps:
            try:
                self.take(step)
            except InputError as error:
                raise InputError(f"{where}, line {step.line}: {error}") from None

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
        self.moments.append(Moment(step, self.game, start, option, self._timings))
        self._start, self._stage = start, stage
        self._run([])

    def _run(self, told: list[Card]) -> None:
        game, self._to_draw = self._start.copy(), told[:]
        try:
            stage = play.ROLL
            with suppress(_DiceWanted):
                stage = self._play_on(game, self.setup, self._stage(game, self.setup))
            if self._owes_cards and self.record.rules.refill_before_actions:
                self._refill(game, self.setup)
        except _CardWanted:
            self._next: Due = "up"
        else:
            is_over = stage == play.OVER or game.rolls >= self.record.rules.max_rolls or play.is_dead(game, self.setup)
            action: Due = "steals" if game.steals_left else "explodes"
            self._next = action if stage == play.ACT else "over" if is_over else "wins"
        self.game, self._told = game, told
        self.winner = certain_winner(game, self.setup) if game.rolls else NOBODY
        # Once the winner has the points, no further card or action needs telling, though a record may have them.
        is_won = self.winner != NOBODY and self.winner == play.winner_of(game, self.setup)
        self.due: Due = "over" if is_won else self._next
        self.moments[-1] = self.moments[-1]._replace(after=game)

    @property
    def timings(self) -> Timings:
        return self._timings if self.winner == NOBODY else KNOWN

    @property
    def row(self) -> list[Card | None]:
        return row_of(self.game, self.setup)

    @property
    def cards_left(self) -> Counter[Card]:
        return Counter(sorted(self.record.deck.cards[index] for index in pile.could_come_next(self.game)))

    @property
    def moves(self) -> dict[Move, int]:
        return distinct_moves(self.game, self.setup) if self.due in ("steals", "explodes") else {}

    @property
    def can_join(self) -> bool:
        """Tells whether the table may still be set, which it may until the first card is turned up."""
        return all(step.kind in SETTING for step in self.record.steps)

    @property
    def roller(self) -> int:
        """Returns the seat that is to act or, with no action due, to make the next roll."""
        has_action = is_action_due(self.game)
        return self.game.me if has_action else seat_at(self.game, self.setup, self.game.rolls + 1)

    @property
    def last_roll(self) -> int:
        return last_roll(self.game, self.setup)

    def could_roll(self, seat: int) -> bool:
        """Tells whether the seat has another roll before the game ends."""
        return next_roll_of(seat, self.game, self.setup, self._timings, only_next=False) is not None

    def room_of(self, seat: int) -> int:
        """Returns the most points that can be added to a hand, without the game being over already."""
        rules = self.record.rules
        return MAX_POINTS if rules.equal_turns else rules.target - 1 - self.game.score[seat]

    def _allows(self, step: Step) -> bool:
        if step.kind in ("steals", "explodes"):  # also before the row is refilled, as people often write it
            return is_action_due(self.game)
        if step.kind in ("wins", "one miss") and self._next == "over" and self.record.rules.equal_turns:
            return len(self._timings) > 1  # then the last round may not be over after all
        return self._next == ("up" if step.kind == "up" else "wins")

    def take(self, step: Step) -> None:
        if step.kind == "has won":  # which only repeats what the steps show, and so is not kept
            if step.seat != self.winner:
                raise InputError(f"by the steps so far, {self.record.names[step.seat]} has not won; is one missing?")
            return
        if step.kind in SETTING:
            self._set_table(step)
        elif step.kind == "now holds" and self.due in ("wins", "steals", "explodes"):
            self._begin(step, self._with_card_given(self.game, step), self._settle)
        elif step.kind in ("steals", "explodes") and self.due == "wins":
            action = "steal" if step.kind == "steals" else "explosion"
            raise InputError(f"no {action} is due here: no card gave one, or nobody else held a card to lose.")
        elif step.kind == "now holds" or not self._allows(step):
            raise InputError(self._what_is_due())
        elif step.kind == "up":
            assert step.card
            self._run([*self._told, step.card])
        elif step.kind == "clears":
            if self.game.clear_at > self.last_roll:
                raise InputError("the row is not cleared before this game ends; is the rule clear_row_after missing?")
            self._begin(step, self.game, self._clear_row)
        elif step.kind in ("wins", "misses", "one miss"):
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
            raise InputError("held cards and whose turn it is are told before the row; later, write 'Ana now holds 7'.")
        if step.card:
            game = self._with_card_given(self._start, step)
        else:
            self._set_turn(game := self._start.copy(), step)
        self.moments.pop()
        self._begin(step, game, self._lay_the_row)

    def _with_card_given(self, before: Game, step: Step) -> Game:
        assert step.card
        if not can_be_kept(step.card):
            raise InputError(f"nobody can hold {self.record.deck.describe(step.card)}, which goes under the pile.")
        if step.card.points > self.room_of(step.seat):
            raise InputError(f"with that card, {self.record.names[step.seat]} would already have won.")
        game = before.copy()
        game.me = step.seat
        play.give(game, self.setup, self._take_from_pile(game, step.card))
        game.me = before.me
        return game

    def _set_turn(self, game: Game, step: Step) -> None:
        """A joined game is taken to be in its first round."""
        turn, has_action = self.record.rules.rolls_per_turn, is_action_due(game)
        first = step.seat * turn + 1
        if has_action and (step.kind == "rolls" or step.seat != game.me):
            raise InputError(f"{with_verb(self.record.names[game.me], 'has')} an action to make first.")
        if step.roll and not first <= step.roll < first + turn:
            raise InputError(f"roll {step.roll:,} is not made by {self.record.names[step.seat]}; leave out its number.")
        if step.kind == "rolls":
            game.rolls = first - 1
        elif step.roll or not has_action:
            game.me, game.rolls = step.seat, step.roll or first
            weights = [_USUAL_MISS**later for later in range(1 if step.roll else turn)]
            self._timings = tuple(Timing(weight / sum(weights), later) for later, weight in enumerate(weights))
        game.steals_left += step.kind == "to steal"
        game.explosions_left += step.kind == "to explode"
        if max(game.steals_left, game.explosions_left) > most_actions(self.record.deck.cards, self.record.rules):
            raise InputError("no roll gives so many actions.")
        game.clear_at = game.rolls + self.setup.patience

    def _lay_the_row(self, game: Game, setup: Setup) -> int:
        """Under rules that refill after the actions, the place of the card that gave them stays empty."""
        is_waiting = is_action_due(game) and not setup.rules.refill_before_actions
        empty = 1 << setup.rules.row_size - 1 if is_waiting else 0
        game.gaps &= ~empty
        self._refill(game, setup)
        game.gaps |= empty
        return self._settle(game, setup)

    def _untold_roll(self, step: Step) -> tuple[Game, Timings]:
        found = next_roll_of(step.seat, self.game, self.setup, self._timings, only_next=step.kind == "one miss")
        if found is None:
            raise InputError(f"the game would have ended before that roll, at roll {self.last_roll:,}.")
        return found

    def _told_roll(self, step: Step) -> tuple[Game, Timings]:
        game, per_round = self.game.copy(), self.setup.players * self.record.rules.rolls_per_turn
        roll = step.roll or game.rolls + (rolls_left_in(game, per_round) or per_round)
        if roll <= game.rolls:
            raise InputError(f"roll {roll:,} has been made already; the next is roll {game.rolls + 1:,}.")
        if roll > self.last_roll:
            raise InputError(f"the game would have ended before that roll, at roll {self.last_roll:,}.")
        if step.roll and roll - (step.kind == "wins") >= game.clear_at:
            raise InputError(f"the row would have been cleared at roll {game.clear_at:,}; write 'the row is cleared'.")
        if step.kind == "wins" and seat_at(game, self.setup, roll) != step.seat:
            raise InputError(f"roll {roll:,} is not made by {self.record.names[step.seat]}; leave out its number.")
        game.rolls = roll
        return game, KNOWN

    def _roll(self, step: Step) -> None:
        game, timings = self._told_roll(step) if step.roll or step.kind == "misses" else self._untold_roll(step)
        game.clear_at = max(game.clear_at, game.rolls + 1)
        if step.kind != "wins":
            self._timings = timings
            self._begin(step, game, self._settle)
            return
        matching = [int(card is not None and step.total in totals_of(card)) for card in self.row]
        if not any(matching) or (step.card and step.card not in self.row):
            there = in_words([card if step.card else card.number for card in self.row if card])
            raise InputError(f"the row has no {step.card or step.total}; it has {there}.")
        game.me, game.matching[: len(matching)] = step.seat, matching
        self._timings, self._owes_cards = timings, False
        self._begin(step, game, self._win)

    def _act(self, step: Step) -> None:
        game, move, names = self.game.copy(), Move(step.victim + 1, step.card), self.record.names
        while game.steals_left and not has_option(game, self.setup):  # which lapse while the row waits
            play.carry_out(game, self.setup, NO_OPTION)
        if step.seat != game.me or (step.kind == "steals") != bool(game.steals_left) or not self._has_action(game):
            raise InputError(self._what_is_due())
        moves = distinct_moves(game, self.setup)
        if move not in moves:
            legal = in_words([one.in_words(self.record.deck, names) for one in list(moves)[:4]], "or")
            raise InputError(f"{names[step.seat]} cannot {move.in_words(self.record.deck, names)}, but could {legal}.")
        self.game, self._owes_cards = game, self._next == "up"
        self._begin(step, game, partial(self._act_on, option=moves[move]), moves[move])

    def _has_action(self, game: Game) -> bool:
        return is_action_due(game) and has_option(game, self.setup)
