"""Asking about a position: one to fill in, and what a bot would do there."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from dosrollos_sim.bots.finding import BotLike, stored_bot
from dosrollos_sim.bots.positions import position_of
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.backends import LocalBackendName
from dosrollos_sim.engine.diagnosis import failing_at, make_tracer
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.positions import best_options, distinct_moves, game_of, move_of
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.deck import Deck
from dosrollos_sim.game.position import Move, check_choice_is_due, move_columns
from dosrollos_sim.game.rules import Rules, changed
from dosrollos_sim.kernel.row import row_of
from dosrollos_sim.kernel.streams import hashed
from dosrollos_sim.reading.card_text import shortest_text
from dosrollos_sim.reading.position_files import PositionLike, read_position
from dosrollos_sim.reading.text_files import toml_text
from dosrollos_sim.studies.public import public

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
    """Returns a position from a real game, so that it holds for any deck and rules."""

    def cards(some: Iterable[Card | None]) -> str:
        return toml_text(["-" if card is None else shortest_text(card, deck) for card in some])

    tracer = Tracer(make_match(gather(stored_bot("greedy")) * 3, deck, rules, 0, "fixed"), compiled=False)
    traces = (trace for trace in map(tracer.play, range(_GAMES_TRIED)) if trace.choices)
    trace = next((trace for trace in traces if len(trace.choices[0].ratings) > 1), None)
    if trace is None:
        raise InputError(f"nobody had a choice to make in {_GAMES_TRIED} games with {deck.name}; check its symbols.")
    game = trace.choices[0].before
    win = next(moment for moment in trace.moments if moment.after is game)
    position, names = position_of(game, tracer.setup, deck, rules), ["Ana", "Luis"]
    names.insert(game.me, "Me")
    return _TEXT.format(
        deck=toml_text(deck.source),
        rules=toml_text(changed(rules, deck.edition_rules)),
        players=toml_text(names),
        roll=position.roll,
        won=cards(
            filter(None, row_of(win.before, tracer.setup)) if win.sweeps(tracer.setup) else win.matched(tracer.setup)
        ),
        row=cards(position.row),
        held="".join(f"    {cards(held)},  # {name}\n" for name, held in zip(names, position.held, strict=True)),
    )


_DRAWS = 400  # of its random numbers, for a bot that reads them


@public()
def ask(bot: BotLike, position: PositionLike, *, backend: LocalBackendName = "cpu") -> pd.DataFrame:
    """Returns the bot's rating of each legal move, best first, and the `chance` that it picks each.

    For a bot that reads random numbers, both are means over many draws.

    bot: a name, a file or a `Bot`.

    >>> dr.ask("greedy", dr.Position(held=[[], [3, 11], [7]], steals=1))
    """
    position = read_position(position)
    check_choice_is_due(position)
    match = make_match(gather([bot]) * position.players, position.deck, position.rules, 0, "fixed")
    tracer = make_tracer(match, backend)
    game = game_of(position, tracer.setup)
    draws = _DRAWS if match.bots[0].reads("choice_random", "option_random") else 1
    rows: dict[Move, list[tuple[float, float]]] = {}
    for draw in range(draws):
        game.tie_stream = hashed("ask", draw)
        with failing_at(tracer, game):
            ratings = tracer.ratings(0, game)
        best = [move_of(game, tracer.setup, option) for option in best_options(ratings)]
        for move, option in distinct_moves(game, tracer.setup).items():
            rows.setdefault(move, []).append((ratings[option], best.count(move) / len(best)))
    frame = pd.DataFrame(
        [
            {"move": str(move), "words": move.in_words(match.deck, position.names), **move_columns(move)}
            | dict(zip(("rating", "chance"), np.mean(drawn, axis=0), strict=True))
            for move, drawn in rows.items()
        ],
        columns=["move", "victim", "card", "rating", "chance", "action", "number", "points", "words"],
    )
    return frame.sort_values("rating", ascending=False, kind="stable", ignore_index=True)
