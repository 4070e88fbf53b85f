"""All that the page shows of a table, as plain data. The page works nothing out for itself."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from dosrollos_sim.analysis.intervals import Estimate
from dosrollos_sim.bots.lists import CARDS_HELD, UNDER
from dosrollos_sim.engine.following import Follower
from dosrollos_sim.engine.moments import timed
from dosrollos_sim.engine.positions import distinct_moves
from dosrollos_sim.game.cards import SYMBOLS, Card, effects_in_words, symbols_of, totals_of
from dosrollos_sim.game.deck import Deck, unseen_by_bots
from dosrollos_sim.game.position import Move
from dosrollos_sim.game.rules import RULES, Rules, changed, spell_value
from dosrollos_sim.game.steps import SETTING, GameRecord, Step
from dosrollos_sim.kernel.dice import rolls_left_in, seat_at
from dosrollos_sim.kernel.pile import pile_size
from dosrollos_sim.kernel.row import row_of
from dosrollos_sim.kernel.setups import make_setup
from dosrollos_sim.kernel.state import NOBODY, Game
from dosrollos_sim.play import dealer, offers
from dosrollos_sim.play.corrections import Correction, refusal_of
from dosrollos_sim.play.history import as_entered, log_of
from dosrollos_sim.play.taps import bots_to_play_on_with
from dosrollos_sim.report import text
from dosrollos_sim.studies.positions.coach import Coach, Hint
from dosrollos_sim.studies.positions.table_talk import say_hint, the_move
from dosrollos_sim.words import capitalised, in_words, plural, with_verb

View = dict[str, Any]

_MOST_DICE = 16  # of the latest rolls, to show


def card_view(card: Card, deck: Deck) -> View:
    view = {"number": card.number, "points": card.points, "symbols": symbols_of(card), "totals": totals_of(card)}
    return view | {"text": str(card), "name": deck.card_names.get(card, ""), "words": deck.describe(card)}


def counted(cards: Iterable[Card], deck: Deck) -> list[View]:
    return [card_view(card, deck) | {"count": count} for card, count in Counter(sorted(cards)).items()]


def rule_in_words(name: str, value: object) -> str:
    return f"{RULES[name].meaning}: {('yes' if value else 'no') if isinstance(value, bool) else spell_value(value)}"


def conditions_view(deck: Deck, rules: Rules) -> View:
    changes = [rule_in_words(*change) for change in changed(rules).items()]
    goal = f"{rules.target} points win" + (", once the round is played out." if rules.equal_turns else ".")
    view = {"deck": deck.name, "standIn": deck.stand_in, "rules": changes, "goal": goal}
    return view | {"symbols": symbols_view(deck), "unseen": unseen_by_bots(deck, rules)}


def symbols_view(deck: Deck) -> list[View]:
    usual = [{"name": name, "effect": one.effect, "onlyOn": one.only_on} for name, one in SYMBOLS.items()]
    return usual + [{"name": name, "effect": effects_in_words(one), "onlyOn": None} for name, one in deck.own_symbols]


def move_view(move: Move) -> View:
    return {"seat": move.victim - 1, "card": str(move.card) if move.card else ""}


def rate_view(estimate: Estimate) -> View:
    return {"value": estimate.value, "interval": text.with_interval(estimate[:3], "rate")}


def table_view(game: Game, names: Sequence[str], deck: Deck, rules: Rules, choosing: bool) -> View:
    setup = make_setup(deck, rules, len(names))
    hands = (CARDS_HELD(game, setup, seat)[::-1] for seat in range(len(names)))
    moves = distinct_moves(game, setup) if choosing else {}
    return conditions_view(deck, rules) | {
        "players": [
            {"name": name, "score": score, "cards": [card_view(card, deck) for card in hand]}
            for name, score, hand in zip(names, game.score, hands, strict=False)
        ],
        "row": [card and card_view(card, deck) for card in row_of(game, setup)],
        "pile": pile_size(game),
        "under": [card_view(card, deck) for card in UNDER(game, setup, 0)],
        "moves": [move_view(move) for move in moves],
        "chooser": game.me if choosing else None,
        "action": _action(game, names) if choosing else "",
    }


def _action(game: Game, names: Sequence[str]) -> str:
    due = [(game.steals_left, "steal"), (game.explosions_left, "explosion")]
    actions = " and ".join(plural(count, what) for count, what in due if count)
    return f"{with_verb(names[game.me], 'has')} {actions} to make."


def who_rolls_next(game: Game, names: Sequence[str], deck: Deck, rules: Rules) -> str:
    seat = seat_at(game, make_setup(deck, rules, len(names)), game.rolls + 1)
    again = " again" if seat == game.me else ""
    return f"{with_verb(names[seat], 'rolls')}{again} next, and turns go round in the order shown."


def summary(game: Follower) -> str:
    names, winner = game.record.names, game.winner
    if game.due != "over":
        return "Not finished."
    return "Nobody won." if winner == NOBODY else f"{with_verb(names[winner], 'wins')} with {game.game.score[winner]}."


def _game_view(game: Follower, coach: Coach | None, shows_moves: bool) -> View:
    record, deck = game.record, game.record.deck
    view = table_view(game.game, record.names, deck, record.rules, shows_moves)
    strengths = {bot: strength for strength, bot in dealer.STRENGTHS.items()}
    chances = coach.chances(game.game, game.timings) if coach else None
    for seat, player in enumerate(view["players"]):
        player |= {"bot": strengths.get(record.bots[seat], ""), "chance": chances and rate_view(chances[seat])}
        player |= {"room": game.room_of(seat)}
    on_screen, left = record.seed is not None, game.cards_left
    return view | {
        "due": game.due,
        "mover": None if game.due == "over" else game.roller,
        "onScreen": on_screen,
        "ready": coach is not None,
        "summary": summary(game),
        "title": record.title,
        "kinds": [card_view(card, deck) | {"count": left[card]} for card in sorted({*deck.cards})],
        "hadChoice": any(step.kind in ("steals", "explodes") and not record.bots[step.seat] for step in record.steps),
        "isLastRound": game.due != "over" and game.last_roll < record.rules.max_rolls,
        "dice": _dice(game, record, game.moments[-1].before.rolls) if on_screen else [],
    }


def live_view(game: Follower, coach: Coach | None, correction: Correction | None) -> View:
    """`game` has followed the correction, if one is open."""
    record, taps = game.record, offers.open_taps(game, correction)
    on_screen, is_a_choice = record.seed is not None, any(tap["kind"] in ("steals", "explodes") for tap in taps)
    view = _game_view(game, coach, is_a_choice) | {
        "due": _due_on_screen(game) if on_screen else game.due,
        "open": taps,
        "fillsTheRow": offers.fills_the_row(game),
        "winsNext": offers.wins_come_next(game, correction),
        "isBeingLaid": not on_screen and offers.is_being_laid(game),
        "toJudge": game.moments[-1].step.entry if on_screen and chose_last(game) else None,
        "past": None,
        "log": [
            {"entry": step.entry, "kind": step.kind, "words": words}
            | {"taps": offers.taps_on_entry(step, game, correction)}
            for step, words in zip(record.steps, log_of(game), strict=True)
            if not (on_screen and step.kind == "misses")
        ],
    }
    return view | {"correction": correction and _correction_view(game, correction, taps)}


def _correction_view(game: Follower, correction: Correction, taps: list[offers.Offer]) -> View:
    first, more = correction.later[0], len(correction.later) - 1
    entry, can_be_replaced = as_entered(first, game.record), any(correction.replaces(tap["kind"]) for tap in taps)
    follow = f" {plural(more, 'more entry', 'more entries')} to go through." if more else ""
    if correction.asks:
        what = "what happened in place of" if correction.asks == "replacement" else "the win that came before"
        headline, margin = f"Enter {what} this: {entry}", "The table is shown as it was then. Later entries are kept."
    elif offers.lacks_a_step(correction, taps):
        missing = {"steals": "A steal", "explodes": "An explosion"}.get(game.due, "A card for the row")
        headline, margin = f"{missing} is missing before this: {entry}", f"Enter it below.{follow}"
    else:
        why = capitalised(refusal_of(Follower(game.record), first))
        advice = " Enter what happened, or leave it out." if can_be_replaced else ""
        headline, margin = f"This no longer holds: {entry}", f"{why}{advice}{follow}"
    is_laying = first.kind in (*SETTING, "now holds") and can_be_replaced
    return {"headline": headline, "margin": margin, "why": "", "seat": first.seat, "laysTheTable": is_laying}


def past_view(game: Follower, coach: Coach | None, then: Step) -> View:
    """Nothing can be tapped in a past position. `then` is the step that came next."""
    names, bots = game.record.names, bots_to_play_on_with(game)
    people = in_words([name for name, bot in zip(names, bots, strict=True) if not bot] or ["a watcher"])
    past = {"next": as_entered(then, game.record), "playOn": f"Play on as {people}, against bots"}
    closed = {
        "open": [],
        "undos": 0,
        "redos": 0,
        "fillsTheRow": False,
        "winsNext": False,
        "isBeingLaid": False,
        "toJudge": None,
    }
    return _game_view(game, coach, bool(game.moves)) | closed | {"past": past, "correction": None, "log": []}


def chose_last(game: Follower) -> bool:
    step = game.moments[-1].step
    return step.kind in ("steals", "explodes") and not game.record.bots[step.seat]


def _due_on_screen(game: Follower) -> str:
    """Returns "roll" where a person is to pick up the dice, and "go on" where the game can go on by itself."""
    if game.due == "over" or dealer.is_a_persons_choice(game):
        return game.due
    return "roll" if game.due == "wins" and dealer.begins_a_persons_turn(game, game.game.rolls) else "go on"


def _dice(game: Follower, record: GameRecord, since: int) -> list[View]:
    step = game.moments[-1].step
    if (won := step.kind == "wins") and sum(dealer.dice(record, game.game.rolls)) != step.total:
        return []  # of a real game, which is being played on
    return [
        {"seat": seat_at(game.moments[-1].before, game.setup, roll), "faces": dealer.dice(record, roll)}
        | {"hit": won and roll == game.game.rolls}
        for roll in range(since + 1, game.game.rolls + 1)[-_MOST_DICE:]
    ]


def hint_view(coach: Coach, game: Game, hint: Hint, names: Sequence[str]) -> View:
    figures = [
        [
            the_move(move, names),
            text.with_interval(one.chance[:3], "rate"),
            text.with_interval(one.behind[:3], "pp") if n else "",
        ]
        for n, (move, one) in enumerate(hint.ranked.items())
    ]
    return say_hint(coach, game, hint, names)._asdict() | {"best": move_view(hint.best), "figures": figures}


def rolls_view(game: Follower) -> list[View]:
    """Returns each roll that the latest win could have been, with the step that would say so."""
    entry = next(step.entry for step in game.record.steps[::-1] if step.kind in ("wins", "to steal", "to explode"))
    cases = sorted((timed(game.game, timing) for timing in game.timings), key=lambda one: one.rolls)
    left = [rolls_left_in(one, game.record.rules.rolls_per_turn) for one in cases]
    names = {1: "The first", 0: "The second"} if max(left) == 1 else {0: "The last"}
    return [
        {"entry": entry, "roll": one.rolls, "words": names.get(more, f"{more} before the last")}
        for more, one in sorted(zip(left, cases, strict=True), key=lambda case: -case[0])
    ]
