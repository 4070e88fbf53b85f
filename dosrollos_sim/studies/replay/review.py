"""Splits one game into luck and skill: the chances to win through it, and what each choice cost."""

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.moves import move_columns
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.positions import distinct_moves, move_of
from dosrollos_sim.engine.trace import Trace
from dosrollos_sim.kernel.state import NOBODY
from dosrollos_sim.learning.judging import Judge, RolloutJudge, evenly_spaced, judge_for
from dosrollos_sim.report import text
from dosrollos_sim.words import in_words

_MAX_ROLLS_JUDGED = 500  # in a longer game, only so many of the rolls that won a card are


class Review:
    def __init__(self, match: Match, trace: Trace) -> None:
        options = sum(len(choice.ratings) for choice in trace.choices)
        judge = judge_for(match, trace.states, min(trace.rolls, _MAX_ROLLS_JUDGED) + options + 1, trace.seats)
        self._caveat = _caveat(judge, match)
        self.chances = _chances(judge, trace, match.players)
        losses, rows = np.zeros((match.players, match.players)), []  # by who chose, then by whose chance it moved
        self._words: list[tuple[str, str]] = []
        for n, choice in enumerate(trace.choices, 1):
            me, moves = choice.game.me, distinct_moves(choice.game, match.deck, choice.ratings)
            picked = move_of(choice.game, match.deck, choice.picked)
            moves = {picked: choice.picked} | moves
            judged = dict(zip(moves, judge.after_each(choice.game, list(moves.values())), strict=True))
            best = max(judged, key=lambda move: round(judged[move][me], 6))
            losses[me] += judged[best] - judged[picked]
            row = {"choice": n, "roll": choice.game.rolls, "seat": me + 1, "picked": str(picked), "best": str(best)}
            row |= {"win_chance": judged[picked][me], "cost": judged[best][me] - judged[picked][me]}
            rows.append(row | move_columns(picked, "picked_") | move_columns(best, "best_"))
            self._words.append(
                (picked.in_words(match.deck), "the same" if best == picked else best.in_words(match.deck))
            )
        columns = ["choice", "roll", "seat", "picked", "best", "win_chance", "cost"]
        self.costs = pd.DataFrame(
            rows, columns=[*columns, *move_columns(None, "picked_"), *move_columns(None, "best_")]
        )
        start, result = self.chances.iloc[0], self.chances.iloc[-1]
        own, others = -losses.diagonal(), losses.diagonal() - losses.sum(axis=0)
        self.luck = pd.DataFrame(
            {
                "start": start,
                "own_choices": own,
                "others_choices": others,
                "luck": result - start - own - others,
                "result": result,
            }
        )

    def __str__(self) -> str:
        costs = self.costs.assign(picked=[words[0] for words in self._words], best=[words[1] for words in self._words])
        units = {"choice": "count", "seat": "count", "picked": "text", "best": "text", "cost": "pp"}
        luck = {
            "seat": "text",
            "start": "rate",
            "own_choices": "pp",
            "others_choices": "pp",
            "luck": "pp",
            "result": "rate",
        }
        blocks = (
            [f"What each choice cost its player, against the best\n{text.table_text(costs, units)}"]
            if len(costs)
            else []
        )
        blocks.append(
            f"From each seat's first chance to win to its result\n{text.table_text(self.luck.reset_index(), luck)}"
        )
        return "\n\n".join([*blocks, text.printable(self._caveat)])


def _caveat(judge: Judge, match: Match) -> str:
    advise = "`dosrollos advise` measures one choice."
    if isinstance(judge, RolloutJudge):
        return (
            f"The network is off in this game, so these come from {judge.rollouts:,} rollouts "
            f"by {in_words(judge.labels)} for each moment, and a cost too small to show counts as none. {advise}"
        )
    source = f"These are estimates for good play by the network of {judge.bot.label}, whose chances rollouts bear out."
    graded = [bot.label for bot in match.bots if bot.identity == judge.bot.identity]
    warnings = [f"{name} is graded by its own network, which cannot see its mistakes." for name in graded]
    return " ".join([source, *warnings, advise])


def _chances(judge: Judge, trace: Trace, players: int) -> pd.DataFrame:
    """Returns the chances after each roll. A miss changes them too, as it passes the dice on."""
    settled = {game.rolls: game for game in trace.states}
    judged, game = {}, trace.states[0]
    some = [one.rolls for one in evenly_spaced(trace.states, _MAX_ROLLS_JUDGED)]
    for roll in range(trace.rolls) if trace.rolls <= _MAX_ROLLS_JUDGED else some:
        game = settled.get(roll, game).copy()
        game.rolls = roll
        judged[roll] = judge.chances(game)
    judged[trace.rolls] = np.eye(NOBODY + 1)[trace.winner, :players]
    frame = pd.DataFrame(list(judged.values()), list(judged), pd.RangeIndex(1, players + 1, name="seat"))
    return frame.reindex(pd.RangeIndex(trace.rolls + 1, name="roll"), method="ffill")
