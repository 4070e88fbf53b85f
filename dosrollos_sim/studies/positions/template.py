"""Writes a position for a person to fill in. It comes from a real game, so it holds for any deck and rules."""

from collections.abc import Iterable

from dosrollos_sim.bots.finding import gather, stored_bot
from dosrollos_sim.bots.positions import position_of
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.rules import Rules, changed
from dosrollos_sim.kernel.watchers import events
from dosrollos_sim.reading.card_text import shortest_text
from dosrollos_sim.reading.position_files import toml_text

_GAMES_TRIED = 200
_TEXT = """\
# Change this to your own table, then give the file to `dosrollos advise` or `dosrollos odds`.
# A card is its number and its symbols, such as 7 or "8 bolt". Where two such cards differ in points,
# put those after a colon, as in "7:10". `dosrollos deck` lists the cards.
deck = {deck}
rules = {rules}
players = {players}  # in seat order
roller = "Me"  # whose roll it is
roll = {roll}  # of the turn
won = {won}  # on this roll
row = {row}  # the face-up cards now; "-" is an empty place
held = [  # each player's cards, with those just won
{held}]
"""


def template(deck: Deck, rules: Rules) -> str:
    def cards(some: Iterable[Card | None]) -> str:
        return toml_text(["-" if card is None else shortest_text(card, deck) for card in some])

    tracer = Tracer(make_match(gather(stored_bot("greedy")) * 3, deck, rules, 0, "fixed"), compiled=False)
    traces = (trace for trace in map(tracer.play, range(_GAMES_TRIED)) if trace.choices)
    trace = next((trace for trace in traces if len(trace.choices[0].ratings) > 1), None)
    if trace is None:
        raise InputError(f"nobody had a choice to make in {_GAMES_TRIED} games with {deck.name}; check its symbols.")
    game = trace.choices[0].game
    position, names = position_of(game, tracer.setup, deck, rules), ["Ana", "Luis"]
    names.insert(game.me, "Me")
    return _TEXT.format(
        deck=toml_text(deck.source),
        rules=toml_text(changed(rules, deck.edition_rules)),
        players=toml_text(names),
        roll=position.roll,
        won=cards(deck.cards[one.second] for one in trace.events if (one.kind, one.rolls) == (events.WON, game.rolls)),
        row=cards(position.row),
        held="".join(f"    {cards(held)},  # {name}\n" for name, held in zip(names, position.held, strict=True)),
    )
