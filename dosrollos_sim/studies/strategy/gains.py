"""Where one bot's edge over another comes from: the table, the words and the rows of `compare` among a field."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.intervals import Sums
from dosrollos_sim.engine.match import Match
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.game.cards import Card
from dosrollos_sim.game.rules import LATE
from dosrollos_sim.kernel.luck.ledger import FINE_UNIT
from dosrollos_sim.kernel.watchers.differences import (
    A_FEW,
    CLUSTERS,
    DIFFERENCES,
    FIRST_GROUPS,
    GAIN,
    GROUPS,
    ITS_GROUPS,
    LOG_WIDTH,
    MIDDLE,
    SECOND_CARD,
    SECOND_VICTIM,
)
from dosrollos_sim.kernel.watchers.options_log import WIDTH
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.studies.match.rows import DecisionRows
from dosrollos_sim.words import in_words, one_game_in

_LOGGING = replace(DIFFERENCES, log_width=LOG_WIDTH)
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
    "points_given_up": [
        "between cards of equal points",
        "by giving up {few} points or fewer",
        "by giving up over {few} points",
        "by taking more points",
        "where no card is at stake",
    ],
}


def gains_table(tally: Tally, match: Match) -> pd.DataFrame:
    middle, late = (math.ceil(share * match.rules.target) for share in (MIDDLE, LATE))
    groups = [(by, *pair) for by, names in GROUPS.items() for pair in zip(names, _WORDS[by], strict=True)]
    gains = tally["gains"].reshape(CLUSTERS, -1).T / (FINE_UNIT * match.games_per_deal)
    return pd.DataFrame(
        {"by": by, "group": group, "choices": choices}
        | _sums_by_deal(by_cluster, tally.deals).mean().columns("gain")
        | {
            "situation": words.format(
                middle=middle, before_late=late - 1, late=late, few=int(A_FEW * match.rules.target)
            )
        }
        for (by, group, words), choices, by_cluster in zip(groups, tally["differences"], gains, strict=True)
    )


def _sums_by_deal(by_cluster: np.ndarray, deals: int) -> Sums:
    """Deals are independent, so the spread between their clusters is that between them."""
    sizes, mean = deals // CLUSTERS + (np.arange(CLUSTERS) < deals % CLUSTERS), by_cluster.sum() / deals
    return Sums(mean * deals, np.square(by_cluster - sizes * mean).sum() + deals * mean**2, deals, -1, 1)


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
    actions, situations = clear[clear["by"] == "action"], clear[~clear["by"].isin(["action", "points_given_up"])]
    if len(acted := parts[(parts["by"] == "action") & (parts["choices"] > 0)]) == 1:
        lines.append(f"They differ only {acted['situation'].item().replace('by its', 'in their')}.")
    elif len(actions):
        lines.append(f"It {in_words(list(map(_effect, actions.itertuples())))}.")
    # A tie-break can pass for a lean, so the two are told apart first.
    by_points = clear[(clear["by"] == "points_given_up") & (clear["group"] != "an explosion")]
    if len(by_points):
        lines.append(f"In its steals, it {in_words(list(map(_effect, by_points.itertuples())))}.")
    # Winning cards are missed only late, which would pass for an effect of the phase.
    missed = clear[(clear["group"] == "at hand") & (clear["gain"] < 0)]
    if len(missed):
        situations = situations[situations["by"] == "winning_move"]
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

    def watched(self, match: Match) -> Match:
        return replace(match, watcher=_LOGGING).cancelling_luck(match.cancels_luck)

    def options(self, games: np.ndarray, log: np.ndarray, winners: np.ndarray, names: pd.Index) -> pd.DataFrame:
        rows = super().options(games, log[:, :WIDTH], winners, names)
        victims, cards, groups = log[:, [SECOND_VICTIM, SECOND_CARD, ITS_GROUPS]].T.astype(np.int32)
        scores = rows.filter(regex=r"^score_\d").to_numpy()
        more: dict[str, Any] = {"second_victim": victims + 1, "second_victim_score": scores[rows.index, victims]}
        fields = np.array([*self.match.deck.cards, Card(0, 0)], np.int16)[cards].T
        for name, column in zip(Card._fields, fields, strict=True):
            more[f"second_{name}"] = column.astype(rows[name].dtype)
        for (by, its_groups), first in zip(GROUPS.items(), FIRST_GROUPS, strict=True):
            if by not in ("all", "action"):
                codes = (groups[:, np.newaxis] >> first + np.arange(len(its_groups)) & 1).argmax(axis=1)
                more[by] = pd.Categorical.from_codes(codes, pd.Index(its_groups))
        return rows.assign(**more, gain=log[:, GAIN])
