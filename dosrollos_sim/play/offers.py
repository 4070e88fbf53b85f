"""The taps that are open now. Each is offered as the page must send it, so the page needs to know no rule."""

from collections.abc import Iterator
from typing import Any

from dosrollos_sim.engine.following import Follower
from dosrollos_sim.game.cards import Card, can_be_kept, effects_of, most_actions, totals_of
from dosrollos_sim.game.steps import SETTING, Step
from dosrollos_sim.kernel.state import is_action_due
from dosrollos_sim.play import dealer
from dosrollos_sim.play.corrections import Correction

Offer = dict[str, Any]


def open_taps(game: Follower, correction: Correction | None) -> list[Offer]:
    """Undo, Redo and what can be done with an entry are apart from these."""
    if game.record.seed is not None:
        return [*_on_screen(game), {"kind": "rename"}]
    if correction is None:
        return [*_next_steps(game), *_changes_to_the_table(game), {"kind": "rename"}]
    steps = [*_next_steps(game), *(_settings(game) if game.can_join else ()), *_cards_to_add(game, "now holds")]
    offers = [_as_sent(offer) for offer in steps if correction.admits(offer["kind"])]
    if not correction.asks:
        # Leaving a good entry out would not fill a gap before it.
        is_a_gap = lacks_a_step(correction, offers)
        if not is_a_gap:
            offers.append({"kind": "leave out"})
        if is_a_gap or len(correction.later) > 1:
            offers.append({"kind": "leave all out"})
    return [*offers, {"kind": "cancel"}]


def lacks_a_step(correction: Correction, offers: list[Offer]) -> bool:
    """Tells whether something must be entered before the next entry, and nothing could take its place."""
    kinds = {offer["kind"] for offer in offers}
    return any(map(correction.admits, kinds)) and not any(map(correction.replaces, kinds))


def _as_sent(offer: Offer) -> Offer:
    """In a correction the later entries follow at once, so nothing can be said of what is asked for next."""
    return {key: value for key, value in offer.items() if key != "then"}


def taps_on_entry(step: Step, game: Follower, correction: Correction | None) -> list[str]:
    if game.record.seed is not None or correction:
        return []
    correct = [] if step.kind in ("one miss", "has won") else ["correct"]
    return [*correct, *(["insert"] if step.kind == "wins" else []), "remove"]


def _on_screen(game: Follower) -> Iterator[Offer]:
    if dealer.is_a_persons_choice(game):
        yield from _moves(game)
    elif game.due != "over":
        yield from ({"kind": "go on"}, {"kind": "skip"})


def _moves(game: Follower) -> Iterator[Offer]:
    for move in game.moves:
        yield {"kind": game.due, "seat": move.victim - 1, "card": str(move.card) if move.card else ""}


def _next_steps(game: Follower) -> Iterator[Offer]:
    yield from _moves(game)
    if game.due == "up":
        yield from ({"kind": "up", "card": str(card)} for card in game.cards_left)
    elif game.due == "wins":
        totals = sorted({total for card in game.row if card for total in totals_of(card)})
        for seat in filter(game.could_roll, range(game.setup.players)):
            for total in totals:
                yield {"kind": "wins", "seat": seat, "total": total, "then": _after_win(game, seat, total)}
        if game.game.clear_at <= game.last_roll:
            yield {"kind": "clears"}
        if game.last_roll < game.record.rules.max_rolls:
            yield {"kind": "misses"}


def _after_win(game: Follower, seat: int, total: int) -> dict[str, Any] | None:
    """Says which places must then be filled, where that is sure, so that entering goes on while the win is saved."""
    rules, row = game.record.rules, {place: card for place, card in enumerate(game.row) if card}
    won = {place: card for place, card in row.items() if total in totals_of(card)}
    if any(effects_of(card, rules).sweeps for card in won.values()):
        won = row
    effects = [effects_of(card, rules) for card in won.values()]
    acts = any(one.steals or one.explosions for one in effects)
    could_end = game.game.score[seat] + sum(card.points for card in won.values()) >= rules.target
    if could_end or not _is_plain(game) or (acts and not rules.refill_before_actions):
        return None
    return {"empty": list(won), "winsNext": not acts}


def _is_plain(game: Follower) -> bool:
    """Tells whether the game is far from its last card and its last roll, and any seat may win next."""
    rules, two_rounds = game.record.rules, 2 * game.setup.players * game.record.rules.rolls_per_turn
    has_room = game.cards_left.total() > 2 * rules.row_size and game.game.rolls + 2 * two_rounds < rules.max_rolls
    return has_room and not rules.equal_turns


def fills_the_row(game: Follower) -> bool:
    """Tells whether, once a card is asked for, one is surely asked for each empty place."""
    has_action = is_action_due(game.game)
    return game.cards_left.total() >= game.record.rules.row_size and (
        game.record.rules.refill_before_actions or not has_action
    )


def wins_come_next(game: Follower, correction: Correction | None) -> bool:
    """Tells whether a win is surely asked for once the row is full."""
    return not (correction or is_action_due(game.game)) and _is_plain(game)


def is_being_laid(game: Follower) -> bool:
    """Until the first win, the table can still be set as it lies."""
    return all(step.kind in ("up", *SETTING) for step in game.record.steps)


def _changes_to_the_table(game: Follower) -> Iterator[Offer]:
    steps = game.record.steps
    if is_being_laid(game):
        yield from _settings(game)
        yield from _further_actions(game)
        yield from map(_put_back, (step for step in steps if step.card))
        return
    yield from _cards_to_add(game, "now holds")
    for step in reversed(steps):
        if step.kind != "now holds":
            break
        yield _put_back(step)
    last = next(step for step in reversed(steps) if step.kind != "up")
    if game.due == "up" and last.kind == "wins":
        yield {"kind": "cancel win", "entry": last.entry}


def _put_back(step: Step) -> Offer:
    seat = None if step.kind == "up" else step.seat
    return {"kind": "put back", "entry": step.entry, "seat": seat, "card": str(step.card)}


def _settings(game: Follower) -> Iterator[Offer]:
    yield from _cards_to_add(game, "holds")
    holders = {step.seat for step in game.record.steps if step.kind == "holds"}
    for seat in range(game.setup.players):
        kinds = ("rolls", "to steal", "to explode") if holders - {seat} else ("rolls",)
        yield from ({"kind": kind, "seat": seat} for kind in kinds)


def _further_actions(game: Follower) -> Iterator[Offer]:
    kinds, most = [step.kind for step in game.record.steps], most_actions(game.record.deck.cards, game.record.rules)
    if game.moves:
        for kind in ("to steal", "to explode"):
            if kinds.count(kind) < most:
                yield {"kind": kind, "seat": game.roller, "more": True}


def _cards_to_add(game: Follower, kind: str) -> Iterator[Offer]:
    if kind == "holds" or game.due in ("wins", "steals", "explodes"):
        cards: list[Card] = list(filter(can_be_kept, game.cards_left))
        for seat in range(game.setup.players):
            fitting = (card for card in cards if card.points <= game.room_of(seat))
            yield from ({"kind": kind, "seat": seat, "card": str(card)} for card in fitting)
