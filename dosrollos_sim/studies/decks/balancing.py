"""How a deck plays, what each symbol and each card contributes, and how two editions differ."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import pandas as pd

from dosrollos_sim import defaults
from dosrollos_sim.analysis.card_figures import card_rows, number_rows
from dosrollos_sim.analysis.intervals import UNKNOWN, Estimate, length_quantile
from dosrollos_sim.analysis.measures import DECK_MEASURES, DEFAULT_PACE, Needs
from dosrollos_sim.analysis.rates import WORTH, Rates
from dosrollos_sim.bots.finding import BotLike
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.runner import Job, batched, tallies
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck import Deck, without_symbols
from dosrollos_sim.game.rules import BOOK, Rules, with_book
from dosrollos_sim.kernel.watchers.stays import STAYS
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike, DeckRecord, read_deck
from dosrollos_sim.reading.rule_text import RulesLike, TargetsLike, read_targets, rules_at
from dosrollos_sim.reading.values import Count, Sizes
from dosrollos_sim.rulebooks.books import read_rules_and_book
from dosrollos_sim.runs.formats import typed
from dosrollos_sim.runs.session import Computing, Session
from dosrollos_sim.runs.study import RowConditions, Study
from dosrollos_sim.studies import stopping
from dosrollos_sim.studies.conditions import Conditions, GameSettings
from dosrollos_sim.studies.decks.balance_report import Edition, balance_report, usual_size
from dosrollos_sim.studies.decks.playtests import PlaytestsLike, pace_of, placed, read_playtests
from dosrollos_sim.studies.measured_match import MeasuredMatch
from dosrollos_sim.studies.public import public
from dosrollos_sim.studies.stopping import Question
from dosrollos_sim.words import plural

_SHARES = stopping.shares(growth=1.5, steps=7)


class _Settings(GameSettings):
    other: DeckRecord | None
    other_rules: dict[str, Any] | None = None


class Balance(Study, kind="balance"):
    summary: pd.DataFrame
    numbers: pd.DataFrame
    measures: pd.DataFrame
    symbols: pd.DataFrame
    cards: pd.DataFrame
    differences: pd.DataFrame
    lengths: pd.DataFrame
    playtests: pd.DataFrame
    seats: pd.DataFrame
    verdict: pd.DataFrame

    def _conditions(self, row: dict[str, Any]) -> RowConditions:
        settings = typed(self._record.settings, _Settings)
        if settings.other and settings.other_rules and row["deck"] == settings.other.name:
            settings.rules = settings.other_rules
        return settings.of_row(row)


@public(resumes=Balance)
def balance(
    deck: DeckLike = None,
    other: DeckLike = None,
    *,
    games: Count | None = None,
    players: Sizes = defaults.BALANCE.players,
    bot: BotLike = defaults.BALANCE.bot,
    rules: RulesLike = None,
    other_rules: RulesLike = None,
    targets: TargetsLike = None,
    pace: float | None = None,
    playtests: PlaytestsLike = None,
    seed: int | None = None,
    cancel_luck: bool = True,
    **how: Unpack[Computing],
) -> Balance:
    """Measures how a deck plays, or two editions side by side.

    Tables: `summary`, `numbers`, `measures`, `symbols`, `cards`, `differences`, `lengths`, `playtests`, `seats`,
    `verdict`.

    other: a second deck or edition.
    games: for each deck, table size and removed symbol. By default, until its figures are precise enough, and
        200,000 at most.
    players: one table size or several.
    bot: who plays, in every seat.
    other_rules: the second edition's changes to `rules`. Given alone, they set the deck beside itself.
    pace: the seconds that a roll takes; by default 8, or that of the playtests.
    playtests: a folder of recorded games.

    >>> print(dr.balance("stand-in", games=2000, players=4))
    """
    editions = _editions(deck, other, rules, other_rules)
    has_book = any(one.rules.book for one in editions)
    most = WORTH * defaults.BALANCE.most if has_book else defaults.BALANCE.most
    count, sizes = values.game_count(most if games is None else games), values.player_counts(players)
    given, seed = None if games is None else count, values.seed_or_fresh(seed)
    by_size = read_targets(targets, sizes)
    if has_book and playtests is not None:
        raise InputError("recorded games follow the sheet, and so say nothing of a rulebook; leave out one of the two.")
    real = read_playtests(playtests, editions, by_size)
    sizes = sorted({*sizes, *(game["players"] for game in real if game["edition"])})
    timing = pace_of(real, pace)
    seconds = timing.pace.roll
    player, first, second = gather([bot])[0], editions[0], editions[1] if len(editions) > 1 else None
    if by_size and first.rules.target != editions[-1].rules.target:
        raise InputError("targets would replace the two editions' different targets; give one or the other.")

    cancel_luck = values.switch(cancel_luck, "cancel_luck") and not has_book

    def measure_match(cards: Deck, its_rules: Rules, size: int) -> MeasuredMatch:
        match = make_match([player] * size, cards, rules_at(its_rules, by_size, size), seed, "fixed")
        return MeasuredMatch(match, DECK_MEASURES.values(), count, timing.pace, cancel_luck=cancel_luck)

    measured = {
        (cards.name, symbol, size): measure_match(
            without_symbols(cards, [symbol]) if symbol else cards, its_rules, size
        )
        for cards, its_rules in editions
        for symbol in ["", *(symbol for symbol, cards_with in cards.symbol_counts.items() if cards_with)]
        for size in sizes
    }
    stays = {
        (name, size): batched(replace(one.match, watcher=STAYS), count)
        for (name, symbol, size), one in measured.items()
        if not symbol
    }
    settings = Conditions(*first, seed, cancel_luck, by_size).settings(games=given, players=sizes, bot=player)
    settings |= {"other": second and second.deck, "targets": by_size or None, "playtests": real or None}
    settings |= {"other_rules": second.rules if second and second.rules != first.rules else None}
    with Session(Balance, settings | {"pace": None if seconds == DEFAULT_PACE else seconds}, how) as session:
        # A checkpoint knows a job by its place, so those of the newest measure come last.
        depth = [job for one in measured.values() for job in one.jobs_for[Needs.CAREFUL_RIVALS]]
        others = [job for one in measured.values() for job in one.jobs if job not in one.jobs_for[Needs.CAREFUL_RIVALS]]
        jobs = [*others, *itertools.chain(*stays.values()), *depth]
        session.play(jobs, None if given else stopping.rounds(list(_questions(measured, stays)), _SHARES))
        about = f"The games were played by {player.label}."
        if given:
            about = f"Each figure is worth {plural(count, 'game')} or more, played by {player.label}."
        whole = {(name, size): one for (name, symbol, size), one in measured.items() if not symbol}
        tables = _tables(measured, stays) | {"lengths": _lengths(whole), "seats": _seats(whole)}
        tables["playtests"] = placed(real, {key: one.whole for key, one in whole.items()})
        return session.finish(balance_report(editions, tables, about, seed, by_size, timing))


def _questions(
    measured: dict[tuple[str, str, int], MeasuredMatch], stays: dict[tuple[str, int], list[Job]]
) -> Iterator[Question]:
    """The decks that the report shows at one table size stop together, to be compared on the same deals.

    They stop once each whole deck's measures are known to within a trifle, and each change is clear or known as well.
    The report shows what the symbols do at one table size only. Elsewhere, a deck without a symbol plays one step.
    """
    first = next(iter(measured))[0]

    def is_known(size: int, need: Needs, deck: str, symbol: str) -> bool:
        own, other = measured[deck, symbol, size], measured[deck if symbol else first, "", size]
        for measure in DECK_MEASURES.values():
            if own.jobs_of(measure) is not own.jobs_for[need]:
                continue
            if not symbol and not stopping.reach(own.reading(measure).estimate()) <= measure.trifle:
                return False
            if other is not own and not measure.method.jumps:  # those follow the rest
                change = own.reading(measure).change_from(other.reading(measure))
                if not stopping.is_clear(change) and not stopping.reach(change) <= measure.trifle:
                    return False
        return True

    def are_known(size: int, need: Needs, decks: list[tuple[str, str]]) -> bool:
        return all(is_known(size, need, *one) for one in decks)

    sizes = sorted({size for _, _, size in measured})
    for size in sizes:
        everyone = [(deck, symbol) for deck, symbol, players in measured if players == size]
        decks = [(deck, symbol) for deck, symbol in everyone if not symbol or size == usual_size(sizes)]
        unshown = [measured[*one, size] for one in everyone if one not in decks]
        for need in measured[first, "", size].jobs_for:
            if unshown:
                yield Question([job for one in unshown for job in one.jobs_for[need]], lambda: True)
            jobs = [job for deck, symbol in decks for job in measured[deck, symbol, size].jobs_for[need]]
            if need is Needs.ANY_GAMES:
                jobs += [job for deck, symbol in decks if not symbol for job in stays[deck, size]]
            yield Question(jobs, partial(are_known, size, need, decks))


def _seats(measured: dict[tuple[str, int], MeasuredMatch]) -> pd.DataFrame:
    return pd.DataFrame(
        {"deck": name, "players": size, "seat": seat + 1}
        | Rates(one_match.whole, one_match.match.line_up).of_seat(seat).columns("win_rate")
        for (name, size), one_match in measured.items()
        for seat in range(size)
    )


def _lengths(measured: dict[tuple[str, int], MeasuredMatch]) -> pd.DataFrame:
    """Returns the share of finished games that are over by each of some round numbers of minutes.

    Each game is taken to have the usual number of actions for its rolls.
    """
    lengths, longest = {}, []
    for key, one_match in measured.items():
        minutes, rolls = (one_match.reading(DECK_MEASURES[name]).estimate().value for name in ("minutes", "mean_rolls"))
        _, ends, games = one_match.whole.lengths()
        lengths[key] = ends * minutes / rolls, games
        if len(games):
            longest.append(length_quantile(one_match.whole, 0.99) * minutes / rolls)
    step = float(f"{max(longest, default=1) / 20:.1g}")
    marks = [round(step * n, 6) for n in range(int(max(longest, default=1) / step) + 2)]
    rows = [
        (*key, minutes, games[ends <= minutes].sum() / max(1, games.sum()))
        for key, (ends, games) in lengths.items()
        for minutes in marks
    ]
    return pd.DataFrame(rows, columns=["deck", "players", "minutes", "over"])


def _editions(deck: DeckLike, other: DeckLike, rules: RulesLike, other_rules: RulesLike) -> list[Edition]:
    def edition(cards: Deck) -> Edition:
        return Edition(cards, read_rules_and_book(rules, cards.edition_rules))

    first = edition(read_deck(deck))
    if other is None and other_rules is None:
        return [first]
    cards, its_rules = first if other is None else edition(read_deck(other))
    second = read_rules_and_book(other_rules, Rules(*its_rules)._asdict())
    if BOOK not in (other_rules._fields if isinstance(other_rules, Rules) else other_rules or {}) and not second.book:
        second = with_book(second, its_rules.book)
    if cards.name == first.deck.name:
        has_own_book = second.book and second.book is not first.rules.book
        cards = replace(cards, name=f"{cards.name} ({second.book if has_own_book else 'second'})")
    return [first, Edition(cards, second)]


def _tables(
    measured: dict[tuple[str, str, int], MeasuredMatch], stays: dict[tuple[str, int], list[Job]]
) -> dict[str, pd.DataFrame]:
    rows: dict[str, list[dict[str, Any]]] = {
        name: [] for name in ("summary", "numbers", "measures", "symbols", "cards", "differences")
    }
    readings = {
        key: {name: one_match.reading(measure) for name, measure in DECK_MEASURES.items()}
        for key, one_match in measured.items()
    }
    first = next(iter(measured))[0]
    for (deck, symbol, size), own in readings.items():
        row: dict[str, Any] = {"deck": deck, "players": size}
        if symbol:
            changes = {name: own[name].change_from(whole) for name, whole in readings[deck, "", size].items()}
            rows["symbols"].append(row | {"without": symbol} | _side_by_side(changes))
            continue
        estimates = {name: reading.estimate() for name, reading in own.items()}
        rows["summary"].append(row | _side_by_side(estimates))
        for name, measure in DECK_MEASURES.items():
            about = {"title": measure.title, "name": name, "unit": measure.unit, "trifle": measure.trifle}
            rows["measures"].append(row | {"measure": name} | estimates[name].columns("value") | about)
            if deck != first:
                change = own[name].change_from(readings[first, "", size][name], len(DECK_MEASURES))
                rows["differences"].append(row | {"measure": name, "name": name} | change.columns("difference"))
        cards, batches = measured[deck, "", size].match.deck, tallies(stays[deck, size])
        rows["numbers"] += [row | figures for figures in number_rows(cards, batches)]
        rows["cards"] += [
            row | {"words": words} | figures
            for words, figures in zip(
                map(cards.describe, sorted(set(cards.cards))), card_rows(cards, batches), strict=True
            )
        ]
    tables = {name: pd.DataFrame(some) for name, some in rows.items()}
    tables["symbols"] = pd.DataFrame(
        rows["symbols"], columns=["deck", "players", "without", *tables["summary"].columns[2:]]
    )
    tables["differences"] = pd.DataFrame(
        rows["differences"], columns=["deck", "players", "measure", "name", *UNKNOWN.columns("difference")]
    )
    return tables


def _side_by_side(estimates: dict[str, Estimate]) -> dict[str, float]:
    return {column: value for name, estimate in estimates.items() for column, value in estimate.columns(name).items()}
