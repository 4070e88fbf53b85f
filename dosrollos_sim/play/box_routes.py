"""The requests about the box."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

import msgspec
from flask import Blueprint, request

from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import MAX_POINTS, NUMBERS
from dosrollos_sim.game.deck import MAX_CARDS, Deck, can_run_out
from dosrollos_sim.game.rules import MAX_PLAYERS, MIN_PLAYERS
from dosrollos_sim.play import views
from dosrollos_sim.play.box import MAX_CARD_NAME, Box, CardsWanted, Upload, check_ending, title_of
from dosrollos_sim.play.dealer import STRENGTHS
from dosrollos_sim.play.taps import MAX_TITLE
from dosrollos_sim.play.views import View
from dosrollos_sim.play.web import body, shelf
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import read_deck
from dosrollos_sim.reading.game_files import MAX_NAME
from dosrollos_sim.reading.own_symbols import declaration, read_own_symbols
from dosrollos_sim.studies.positions.table_talk import the_card
from dosrollos_sim.words import a_few, capitalised, in_words

routes = Blueprint("box", __name__)


@routes.get("/about")
def about() -> View:
    deck, rules = shelf().readable_deck, shelf().rules
    view = views.conditions_view(deck, rules) | {"runsOut": can_run_out(deck, rules), "strengths": list(STRENGTHS)}
    view |= {"sizes": list(range(MIN_PLAYERS, MAX_PLAYERS + 1)), "maxName": MAX_NAME, "maxTitle": MAX_TITLE}
    try:
        return view | {"deck": shelf().deck.name}
    except InputError as error:  # past games have cards of their own, and need no box
        return view | {"trouble": str(error)}


def _contents(deck: Deck) -> View:
    own, effects = declaration(deck.own_symbols), {one["name"]: one["effect"] for one in views.symbols_view(deck)}
    return {
        "cards": views.counted(deck.cards, deck),
        "title": title_of(deck),
        "rules": [
            {"name": name, "value": value, "words": views.rule_in_words(name, value)}
            for name, value in (deck.edition_rules or {}).items()
        ],
        "symbols": [{"name": name, "effects": own[name], "effect": effects[name], "onlyOn": None} for name in own],
    }


@routes.get("/box")
def show() -> View:
    """A page asks every second, with the revision that it has."""
    revision = shelf().box_revision
    if request.args.get("since") == revision:
        return {"same": True}
    deck = shelf().readable_deck
    limits = {"numbers": list(NUMBERS), "maxPoints": MAX_POINTS, "maxCards": MAX_CARDS, "maxName": MAX_CARD_NAME}
    return limits | {
        "revision": revision,
        "contents": _contents(deck),
        "usualSymbols": views.symbols_view(read_deck()),
        "given": deck.name if shelf().given_deck else "",
        "runsOut": can_run_out(deck, shelf().rules),
        "earlier": list(_earlier_boxes(deck)),
    }


def _earlier_boxes(in_use: Deck) -> Iterator[View]:
    """Yields each different box once, newest first, with how it differs from the one in use."""
    seen = [_contents(in_use)]
    for path in shelf().other_boxes():
        with suppress(InputError):
            if (contents := _contents(deck := read_deck(path))) not in seen:
                seen.append(contents)
                saved = datetime.fromtimestamp(path.stat().st_mtime).astimezone().isoformat()
                yield {"saved": saved, "contents": contents, "differs": _difference(deck, in_use)}


def _difference(deck: Deck, in_use: Deck) -> str:
    ours, theirs, parts = Counter(deck.cards), Counter(in_use.cards), []
    for cards, word in ((ours - theirs, "more"), (theirs - ours, "fewer")):
        if cards:
            counted = [f"{count} × {the_card(card).removeprefix('the ')}" for card, count in sorted(cards.items())]
            parts.append(f"{word}: {a_few(counted)}")
    rules = [views.rule_in_words(*rule) for rule in (deck.edition_rules or {}).items()]
    if deck.edition_rules != in_use.edition_rules:
        parts.append(in_words(rules) if rules else "the usual rules")
    if any(deck.card_names.get(card) != in_use.card_names.get(card) for card in ours & theirs):
        parts.append("other names")
    return "; ".join(parts) or "the same cards"


@routes.post("/box")
def save() -> View:
    box = body(Box)
    return {"saved": shelf().save_box(box.as_deck(), box.revision), "box": show()}


@routes.post("/box/upload")
def upload() -> View:
    """Only reads it, so that it can be corrected before it is saved. The body is any edition, and then any list."""
    check_ending(request.args.get("ending", ""))
    data = request.get_data()
    first = values.whole_number(request.args.get("edition", 0), "the edition's length", 0, len(data))
    files = Upload(data[:first], data[first:], request.args.get("sheet"))
    try:
        deck = files.read(read_own_symbols(msgspec.json.decode(request.args.get("symbols", "{}"))))
    except CardsWanted as wanted:
        return {"wants": str(wanted), "sheets": []}
    except (InputError, msgspec.DecodeError) as error:
        return {"error": capitalised(str(error)), "sheets": files.sheets}
    return {"contents": _contents(deck), "isList": not first, "ignored": deck.ignored_columns, "sheets": files.sheets}
