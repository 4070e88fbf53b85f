"""What would a bot do here?"""

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.moves import move_columns
from dosrollos_sim.bots.finding import BotLike, gather
from dosrollos_sim.bots.habits import reads
from dosrollos_sim.engine.backends import LocalBackendName
from dosrollos_sim.engine.diagnosis import failing_at, make_tracer
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.positions import best_options, distinct_moves, game_of, move_of
from dosrollos_sim.game.position import Move, check_choice_is_due
from dosrollos_sim.kernel.streams import hashed
from dosrollos_sim.reading.position_files import PositionLike, read_position

_DRAWS = 400  # of its random numbers, for a bot that reads them


def ask(bot: BotLike, position: PositionLike, *, backend: LocalBackendName = "cpu") -> pd.DataFrame:
    """Returns the bot's rating of each legal move, best first, and the `chance` that it picks each.

    For a bot that reads random numbers, both are means over many draws.
    """
    position = read_position(position)
    check_choice_is_due(position)
    match = make_match(gather([bot]) * position.players, position.deck, position.rules, 0, "fixed")
    tracer = make_tracer(match, backend)
    game = game_of(position, tracer.setup)
    draws = _DRAWS if reads(match.bots[0], "choice_random", "option_random") else 1
    rows: dict[Move, list[tuple[float, float]]] = {}
    for draw in range(draws):
        game.tie_stream = hashed("ask", draw)
        with failing_at(tracer, game):
            ratings = tracer.ratings(0, game)
        best = [move_of(game, match.deck, option) for option in best_options(ratings)]
        for move, option in distinct_moves(game, match.deck, ratings).items():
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
