"""Where one bot's edge over another comes from: the table, the words and the rows of `compare` among a field."""

import math
from typing import Any

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.intervals import Sums
from dosrollos_sim.bots.options_frame import games_in
from dosrollos_sim.engine.backends.chunks import Chunk
from dosrollos_sim.engine.differences import (
    GAIN,
    GROUPS,
    PHASES,
    SECOND_CARD,
    SECOND_VICTIM,
    WINNER,
    Counts,
    Differences,
    groups_of,
)
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.work import Work
from dosrollos_sim.game.cards import Card
from dosrollos_sim.kernel.luck.ledger import UNIT
from dosrollos_sim.kernel.watchers.options_log import WIDTH
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.studies.match.rows import DecisionRows
from dosrollos_sim.words import in_words, one_game_in

_WORDS = {
    "all": ["in all"],
    "action": ["by its steals", "by its explosions"],
    "phase": [
        "while nobody has {middle}",
        "while the highest score is {middle} to {before_late}",
        "once someone has {late}",
    ],
    "standing": ["while it leads", "while it is neither first nor last", "while it is last"],
    "winning_move": ["with a winning move at hand", "with no winning move at hand"],
    "bolt_in_row": ["with a bolt in the row", "with no bolt in the row"],
    "explosiva_in_row": ["with an explosiva in the row", "with no explosiva in the row"],
}


def gains_table(counts: Counts, match: Match) -> pd.DataFrame:
    middle, late = (math.ceil(share * match.rules.target) for share in PHASES)
    groups = [(by, *pair) for by, names in GROUPS.items() for pair in zip(names, _WORDS[by], strict=True)]
    rows, unit = [], UNIT * match.games_per_deal
    for n, (by, group, words) in enumerate(groups):
        gain = Sums(counts.gains[n] / unit, counts.squares[n] / unit**2, counts.deals, -1, 1).mean()
        situation = words.format(middle=middle, before_late=late - 1, late=late)
        rows.append(
            {"by": by, "group": group, "choices": counts.choices[n]} | gain.columns("gain") | {"situation": situation}
        )
    return pd.DataFrame(rows)


def gains_in_words(gains: pd.DataFrame, first: str, second: str, where: str) -> list[str]:
    whole, parts = gains.iloc[0], gains[1:]
    if not whole["choices"]:
        return [f"{where}, {first} and {second} picked alike in every game."]
    if whole["gain_low"] > 0 or whole["gain_high"] < 0:
        more = "more" if whole["gain"] > 0 else "fewer"
        lines = [f"{where}, {first} wins about {one_game_in(abs(whole['gain']))} {more} than {second} would."]
    else:
        lines = [f"{where}, {first} and {second} are too close to call."]
    # Some of so many groups would stand out by chance, so each must be clear by half as much again.
    reach = 1.5 * (parts["gain_high"] - parts["gain_low"]) / 2
    clear = parts[parts["gain"].abs() > reach]
    actions, situations = clear[clear["by"] == "action"], clear[clear["by"] != "action"]
    if len(actions):
        lines.append(f"It {in_words(list(map(_effect, actions.itertuples())))}.")
    mixed = [rows for _, rows in situations.groupby("by") if rows["gain"].min() < 0 < rows["gain"].max()]
    if mixed:
        rows = max(mixed, key=lambda rows: min(rows["gain"].max(), -rows["gain"].min())).sort_values(
            "gain", ascending=False
        )
        best, *_, worst = rows.itertuples()
        lines.append(f"It {_effect(best)}, but {_effect(worst)}.")
    elif len(situations):
        costliest = situations.loc[[(situations["gain"].abs() / situations["choices"]).idxmax()]]
        lines.append(f"A different pick matters most {costliest['situation'].item()}.")
    return lines


def _effect(row: Any) -> str:
    return f"{'gains' if row.gain > 0 else 'loses'} about {one_game_in(abs(row.gain))} {row.situation}"


def gains_section(first: str, second: str) -> Section:
    return Section(
        name="gains",
        title=f"What {first} gains over {second}, by where their picks differ",
        units={"situation": "text", "choices": "count", "gain": "pp"},
        note="Both picks are played to the end on the same dice. The situations of one kind add up to the whole edge.",
        chart=Chart(
            kind="intervals",
            x="situation",
            y="gain",
            unit="pp",
            y_label="gain for each game played, in percentage points",
        ),
    )


class ChoiceRows(DecisionRows):
    """Has a row for each choice at which two bots pick differently."""

    watcher = None

    def work(self) -> Work:
        return Differences(self.match, want_rows=True)

    def part(self, first: int, chunk: Chunk, names: pd.Index) -> pd.DataFrame:
        games = games_in(chunk.log, self.match.games_per_deal)
        order = np.argsort(games, kind="stable")
        games, log = games[order], chunk.log[order]
        rows = self.options(games, log[:, :WIDTH], log[:, WINNER].astype(np.int32), names).assign(picked=True)
        cards = np.array([*self.match.deck.cards, Card(0, 0)], np.int16)[log[:, SECOND_CARD].astype(int)]
        victims = log[:, SECOND_VICTIM].astype(np.int32)
        scores = rows.filter(regex=r"^score_\d").to_numpy()
        second = {"victim": victims + 1, "victim_score": scores[np.arange(len(log)), victims]} | dict(
            zip(Card._fields, cards.T, strict=True)
        )
        groups = dict(zip(GROUPS, groups_of(log, self.match).T, strict=True))
        situation = {by: pd.Categorical.from_codes(groups[by], pd.Index(GROUPS[by])) for by in list(GROUPS)[2:]}
        return rows.assign(
            **{f"second_{name}": column for name, column in second.items()}, **situation, gain=log[:, GAIN]
        )
