"""Words a piece of advice: the answer first, then why, and the position last."""

import pandas as pd

from dosrollos_sim.engine.match import Match
from dosrollos_sim.game.position import seat_name
from dosrollos_sim.reading.position_files import Position
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.words import plural

_SEQUELS = {
    "robbed_next": "being the next one robbed",
    "exploded_next": "being the next one exploded",
    "quick_wins": "winning within a round",
}


def advice_report(
    position: Position, match: Match, tables: dict[str, pd.DataFrame], twins: list[int], wins: bool
) -> Report:
    """`twins` are the ranks of the ways that are worth the same as the best, which `wins` at once or not."""
    choices, reasons = tables["choices"], tables["reasons"]
    roller, rows = seat_name(position, position.roller), [row for _, row in reasons.iterrows()]
    rivals = (seat for seat in range(1, position.players + 1) if seat != position.roller)
    labels = _SEQUELS | {f"wins_{seat}": f"{seat_name(position, seat)} winning instead" for seat in rivals}
    why = [["", *["the best", "its closest rival"][: len(rows)]]]
    why.append(
        [
            "scores afterwards",
            *(" ".join(f"{row[f'score_{n + 1}']:.0f}" for n in range(position.players)) for row in rows),
        ]
    )
    why += [
        [label, *(text.with_interval(text.estimate_in(row, name), "rate") for row in rows)]
        for name, label in labels.items()
    ]
    ranking = [["rank", "choice", "chance to win", "gap to the best, pp", "verdict"]]
    for _, row in choices.iterrows():
        alike = f" (or {row['equivalents'].count(';') + 1} more to the same effect)" if row["equivalents"] else ""
        gap = "" if row["rank"] == 1 else text.with_interval(text.estimate_in(row, "gap"), "pp")
        chance = text.with_interval(text.estimate_in(row, "win_chance"), "rate")
        ranking.append([str(row["rank"]), row["words"] + alike, chance, gap, row["verdict"]])
    axis = "chance to win less that of the best choice, in percentage points"
    sections = [
        Section(name="reasons", title="Why", cells=why),
        Section(
            name="choices",
            title="The choices, best first",
            cells=ranking,
            note="The gap is to the best choice, on the same dice. The intervals of all gaps hold together.",
            chart=Chart(kind="intervals", x="words", y="gap", unit="pp", y_label=axis, top=20),
        ),
        Section(name="position", title="The position", lines=str(position).splitlines()),
    ]
    least, most = choices["rollouts"].min(), choices["rollouts"].max()
    effort = plural(most, "rollout") + " for each choice"
    if least < most:
        effort = f"{least:,} rollouts for each choice and {most:,} more for the close ones"
    players = ", ".join(match.bots[bot].label for bot in (match.seats if len(match.bots) > 1 else [0]))
    return Report(
        title=f"Advice for {roller}",
        finding=[
            _answer(choices, twins, wins),
            *_second_opinion(choices, twins),
            *_company(choices, tables["company"]),
            *([] if wins else _why(rows, labels)),
        ],
        about=[
            f"{effort}, on the same dice, played by {players}.",
            text.conditions([match.deck], match.rules, match.seed),
        ],
        tables=tables,
        sections=sections,
        answer_first=True,
    )


def _answer(choices: pd.DataFrame, twins: list[int], wins: bool) -> str:
    best, rest = choices.iloc[0], choices.iloc[1:]
    chance = text.with_interval(text.estimate_in(best, "win_chance"), "rate")
    if rest.empty and not best["equivalents"]:
        return f"The only choice is: {best['words']}. It wins {'the game' if wins else f'{chance} of games'}."
    if rest.empty and wins:
        action = "steal" if best["move_1_action"] == "steal" else "explosion"
        return f"Any {action} wins the game. For one, {best['words']}."
    if wins:
        return f"Best: {best['words']}. It wins the game{', as do some other moves' if best['equivalents'] else ''}."
    as_good = rest["rank"].isin(twins) & (rest["verdict"] == "too close to call")
    aside = " Another of that player's cards of the same worth does about as well." if as_good.any() else ""
    rivals = rest[~as_good]
    close = rivals[rivals["verdict"] == "too close to call"]
    if rivals.empty:
        return f"The choices come to about the same. For one, {best['words']}, which wins {chance} of games."
    if len(close):
        others = close["words"].iloc[0] if len(close) == 1 else f"{len(close)} others"
        return (
            f"Too close to call between {best['words']}, which wins {chance} of games, and {others}; "
            f"taking the first gives up at most {text.at_most(close['gap_high'].max())}."
        )
    gap, low, high = text.estimate_in(rivals.iloc[0], "gap")
    lead = text.percentage_points((-gap, -high, -low))
    return f"Best: {best['words']}. It wins {chance} of games, ahead of the next choice by {lead}.{aside}"


def _second_opinion(choices: pd.DataFrame, twins: list[int]) -> list[str]:
    close = choices[choices["verdict"] != "worse"]
    if close["rank"].isin(twins).all():
        return []
    return [f"Of these, the bot champion would {close.nlargest(1, 'champion_chance')['words'].item()}."]


def _company(choices: pd.DataFrame, company: pd.DataFrame) -> list[str]:
    return [
        f"The answer depends on how the others play: if they play like {row['rivals']}, it is better to "
        f"{choices['words'].iloc[row['rank'] - 1]}, by {text.percentage_points(text.estimate_in(row, 'lead'))}."
        for _, row in company[company["lead_low"] > 0].iterrows()
    ]


def _why(rows: list[pd.Series], labels: dict[str, str]) -> list[str]:
    """Returns the two largest differences between the first two choices, of those whose intervals are apart."""
    if len(rows) < 2:
        return []
    best, rival = rows
    clear = [
        name
        for name in labels
        if best[f"{name}_low"] > rival[f"{name}_high"] or best[f"{name}_high"] < rival[f"{name}_low"]
    ]
    largest = sorted(clear, key=lambda name: -abs(best[name] - rival[name]))[:2]
    parts = [
        f"{labels[name]}, in {text.number(best[name], 'rate', 1)} of games, "
        f"against {text.number(rival[name], 'rate', 1)}"
        for name in largest
    ]
    return [f"What differs most from its closest rival: {'; '.join(parts)}."] if parts else []
