"""The balance report: how a deck plays, and what each symbol contributes."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Unpack

import pandas as pd

from dosrollos_sim import options
from dosrollos_sim.analysis.flow import flow_measures, row_shares
from dosrollos_sim.analysis.intervals import Measure, batch_change, batch_estimate, pooled
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.bot import Player
from dosrollos_sim.bots.finding import BotLike, gather, stored_bot
from dosrollos_sim.engine.match import FLOW, make_match
from dosrollos_sim.engine.runner import Job
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.game.cards import NUMBERS, SYMBOLS
from dosrollos_sim.game.deck import Deck, without_symbols
from dosrollos_sim.game.deck_files import DeckLike, read_deck
from dosrollos_sim.game.rules import RulesLike, make_rules, player_counts
from dosrollos_sim.report import text
from dosrollos_sim.report.sections import Chart, Report, Section
from dosrollos_sim.studies.session import Delivery, Session, batched, tallies
from dosrollos_sim.studies.study import Study

# By measure: what a plot calls it, and its unit.
_WORDS = {
    "median_rolls": ("median length, rolls", "count"),
    "p95_rolls": ("95th percentile of length, rolls", "count"),
    "seat_gap": ("first seat less last, points", "points"),
    "skill": ("skill over random, points", "points"),
    "lead_changes": ("lead changes a game", "number"),
    "comebacks": ("comebacks, % of games", "rate"),
    "halfway_leader_wins": ("halfway leader wins, %", "rate"),
    "missed_rolls": ("rolls that miss, %", "rate"),
    "dead_actions": ("dead actions, %", "rate"),
    "unfinished": ("unfinished games, %", "rate"),
}
_BOUNDS = {"rate": (0, 1), "points": (-1, 1)}
_DEFINITIONS = (
    "Skill: the bot's win rate, alone among random players, less the fair rate. The halfway leader is the first "
    "player to reach half the target; a comeback is a win by someone who then trailed by a quarter of the target or "
    "more. A dead action is a steal or explosion that finds no victim. Lengths, leads and misses count finished games."
)


@dataclass(frozen=True)
class _Trial:
    """One deck at one table size: the bot in all seats, and alone among random players."""

    flow: list[Job]
    skill: list[Job]

    def measures(self) -> Iterator[tuple[str, Measure, list[Tally]]]:
        match = self.skill[0].match
        for name, measure in flow_measures(match.players).items():
            yield name, measure, tallies(self.flow)
        yield "skill", lambda tally: Rates(tally, match.seats).edge(0).value, tallies(self.skill)


def balance(
    deck: DeckLike = None,
    other: DeckLike = None,
    *,
    games: float | str = 200_000,
    players: int | Iterable[int] | str = (2, 3, 4, 5, 6),
    bot: BotLike = "greedy",
    rules: RulesLike = None,
    seed: int | None = None,
    **delivery: Unpack[Delivery],
) -> Study:
    """How a deck plays, beside `other` if given. Tables: `summary`, `symbols`, `numbers`, `measures`.

    `games` are played for each deck, table size and removed symbol, with `bot` in the seats.
    """
    decks = [read_deck(deck)] + ([] if other is None else [read_deck(other)])
    if len(decks) > 1 and decks[0].name == decks[1].name:
        decks[1] = replace(decks[1], name=f"{decks[1].name} (second)")
    count, sizes = options.game_count(games), player_counts(players)
    rules, seed = make_rules(rules), options.seed_or_fresh(seed)
    player, random = gather([bot])[0], Player.of(stored_bot("random"))

    def trial(cards: Deck, size: int) -> _Trial:
        flow = make_match([player] * size, cards, rules, seed, "fixed", FLOW)
        return _Trial(
            batched(flow, count), batched(make_match([player] + [random] * (size - 1), cards, rules, seed), count)
        )

    trials = {
        (cards.name, symbol, size): trial(without_symbols(cards, [symbol]) if symbol else cards, size)
        for cards in decks
        for symbol in ["", *(symbol for symbol in SYMBOLS if any(getattr(card, symbol) for card in cards.cards))]
        for size in sizes
    }
    settings = {"deck": decks[0], "other": decks[1] if decks[1:] else None, "games": count, "players": sizes}
    with Session("balance", settings | {"bot": player, "rules": rules, "seed": seed}, **delivery) as session:
        session.play([job for one in trials.values() for job in one.flow + one.skill])
        about = [f"At least {text.plural(count, 'game')} for each figure, played by {player.label}."]
        report = _report(decks, _tables(decks, trials), [*about, text.conditions(decks, rules, seed)])
        return session.finish(Study(report, session.record()))


def _tables(decks: list[Deck], trials: dict[tuple[str, str, int], _Trial]) -> dict[str, pd.DataFrame]:
    summary, symbols, numbers = [], [], []
    measures: list[dict[str, Any]] = []
    for (name, symbol, size), trial in trials.items():
        row: dict[str, Any] = {"deck": name, "players": size}
        if symbol:
            pairs = zip(trials[name, "", size].measures(), trial.measures(), strict=True)
            changes = {key: batch_change(before, old, after, new) for (key, before, old), (_, after, new) in pairs}
            symbols.append(
                row | {"without": symbol} | {k: v for key in _WORDS for k, v in changes[key].columns(key).items()}
            )
            continue
        estimates = {
            key: batch_estimate(measure, batches, _BOUNDS.get(_WORDS[key][1], (0, math.inf)))
            for key, measure, batches in trial.measures()
        }
        summary.append(row | {k: v for key in _WORDS for k, v in estimates[key].columns(key).items()})
        for key, (words, unit) in _WORDS.items():
            shown = {k: v * text.SCALES.get(unit, 1) for k, v in estimates[key].columns("value").items()}
            measures.append(row | {"measure": words} | shown)
        cards = next(deck for deck in decks if deck.name == name).cards
        shares, copies = row_shares(pooled(tallies(trial.flow))), Counter(card.number for card in cards)
        numbers += [
            row | {"number": n, "share_of_deck": copies[n] / len(cards), "share_of_row": shares[n]} for n in NUMBERS
        ]
    frames = {"summary": summary, "numbers": numbers, "measures": measures}
    tables = {name: pd.DataFrame(rows) for name, rows in frames.items()}
    tables["symbols"] = pd.DataFrame(symbols, columns=["deck", "players", "without", *tables["summary"].columns[2:]])
    return tables


def _finding(name: str, size: int, tables: dict[str, pd.DataFrame]) -> str:
    summary, numbers = (frame[frame["deck"] == name] for frame in (tables["summary"], tables["numbers"]))
    row = summary[summary["players"] == size].iloc[0]
    stuck = summary[summary["unfinished"] > 0.001]
    shares = (f"{share:.1%} with {n} players" for n, share in zip(stuck["players"], stuck["unfinished"], strict=True))
    warning = f" Some games cannot finish: {text.in_words(list(shares))}." if len(stuck) else ""
    if row["unfinished"] == 1:
        return f"{name}: no game with {size} players finishes.{warning}"
    clog = numbers[numbers["players"] == size].nlargest(2, "share_of_row")
    worst = text.in_words([f"{n}s" for n in sorted(clog["number"])])
    seat_gap, skill = (text.number(row[key], "points", 1) for key in ("seat_gap", "skill"))
    return (
        f"{name}, with {size} players: a typical game takes {row['median_rolls']:.0f} rolls, and "
        f"{row['missed_rolls']:.0%} of rolls miss. Sitting first rather than last is worth {seat_gap} points, and "
        f"skill {skill}. The halfway leader wins {row['halfway_leader_wins']:.0%} of games. "
        f"The {worst} fill {clog['share_of_row'].sum():.0%} of the row.{warning}"
    )


def _report(decks: list[Deck], tables: dict[str, pd.DataFrame], about: list[str]) -> Report:
    sizes = list(dict.fromkeys(tables["summary"]["players"]))
    usual = min(sizes, key=lambda size: abs(size - 4))
    units = {key: unit for key, (_, unit) in _WORDS.items()}
    changes = {key: "change" if unit in ("count", "number") else "points" for key, unit in units.items()}
    by_size = Chart("lines", "players", "value", "number", "", series="deck", panel="measure", same_scale=False)
    clog = Chart("lines", "number", "share_of_row", "rate", "% of the row, over time", series="deck")
    sections = [Section("measures", "By player count", "measures", note=_DEFINITIONS, chart=by_size)]
    sections += [
        Section(
            f"summary_{n}",
            f"With {n} players",
            "summary",
            {"deck": "text", **units},
            where={"players": n},
            brief=n == usual,
            turned=True,
        )
        for n in sizes
    ]
    shares = {"deck": "text", "number": "count", "share_of_deck": "rate", "share_of_row": "rate"}
    sections.append(
        Section(
            "numbers",
            f"Which numbers clog the row, with {usual} players",
            "numbers",
            shares,
            "",
            clog,
            {"players": usual},
            False,
        )
    )
    note = "Each figure is the change when the symbol is rubbed off all its cards, measured on the same deals."
    sections += [
        Section(
            f"symbols_{n}_{size}",
            f"Removing a symbol from {deck.name}, with {size} players",
            "symbols",
            {"without": "text", **changes},
            note if size == usual else "",
            where={"deck": deck.name, "players": size},
            brief=False,
            turned=True,
        )
        for size in sorted(sizes, key=lambda size: size != usual)
        for n, deck in enumerate(decks, 1)
        if (tables["symbols"]["deck"] == deck.name).any()
    ]
    title = "Balance of " + text.in_words([deck.name for deck in decks])
    return Report(title, [_finding(deck.name, usual, tables) for deck in decks], about, tables, sections)
