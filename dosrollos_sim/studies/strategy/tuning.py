"""Searches a bot's parameters with CMA-ES."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from dosrollos_sim import defaults
from dosrollos_sim.analysis.intervals import Estimate
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.bot import Bot
from dosrollos_sim.bots.finding import BotLike, BotsLike, load_bot
from dosrollos_sim.bots.parameters import Param
from dosrollos_sim.bots.roster import Roster, names_of
from dosrollos_sim.engine.match import Match, against
from dosrollos_sim.engine.runner import STRIDE, Job
from dosrollos_sim.errors import InputError
from dosrollos_sim.kernel.streams import hashed
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike
from dosrollos_sim.reading.rule_text import RulesLike
from dosrollos_sim.reading.values import Count
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs.formats import RunRecord, jsonable
from dosrollos_sim.runs.session import Computing, Session
from dosrollos_sim.studies.conditions import Conditions, StudyOfAGame
from dosrollos_sim.studies.lone_bots import LoneBot
from dosrollos_sim.studies.public import public
from dosrollos_sim.threads import without_warnings
from dosrollos_sim.words import plural

Ranges = Mapping[str, tuple[float, float] | None] | Iterable[str] | None


class TuningRecord(RunRecord, kw_only=True):
    params: dict[str, Any]
    spec: str
    gain: float | None
    gain_low: float | None
    gain_high: float | None


class Tuning(StudyOfAGame, kind="tune"):
    """A tuning also has the result as `params`, and as `spec` in the form that `--bots` takes."""

    parameters: pd.DataFrame
    check: pd.DataFrame
    history: pd.DataFrame
    _record: TuningRecord

    @property
    def params(self) -> dict[str, Param]:
        return dict(self._record.params)

    @property
    def spec(self) -> str:
        return self._record.spec


@dataclass(frozen=True)
class _Knob:
    """Holds a parameter as the optimiser sees it: 0 is the start, and 1 a large step."""

    key: str
    start: Param
    low: float
    high: float

    @property
    def step(self) -> float:
        if math.isfinite(self.high):
            return (self.high - self.low) / 3
        if isinstance(self.start, int):
            return max(abs(self.start), 2)
        return abs(self.start) or 1

    def value(self, x: float) -> Param:
        number = min(self.high, max(self.low, self.start + x * self.step))
        return round(number) if isinstance(self.start, int) else float(f"{number:.4g}")


def _knobs(bot: Bot, ranges: Ranges) -> list[_Knob]:
    numbers = {key: value for key, value in bot.params.items() if not isinstance(value, bool | np.ndarray)}
    if not numbers:
        raise InputError(
            f'bot {bot.name} has no numbers to tune; give it PARAMS = {{"name": 1.0}} and read table.params.name.'
        )
    chosen: Mapping[str, Any] = (
        ranges if isinstance(ranges, Mapping) else dict.fromkeys(values.listed(ranges or numbers))
    )
    values.known_keys(chosen, "parameter", numbers)
    knobs = []
    for key, bounds in (chosen or dict.fromkeys(numbers)).items():
        ends = (
            [-math.inf, math.inf]
            if bounds is None
            else [values.real_number(end, f"an end of {key}") for end in values.listed(bounds)]
        )
        if len(ends) != 2 or not ends[0] <= numbers[key] <= ends[1] or ends[0] == ends[1]:
            raise InputError(
                f"the range of {key} must be LOW:HIGH and hold its start, "
                f"{numbers[key]}; to move that, use {bot.name}:{key}=N."
            )
        knobs.append(_Knob(key, numbers[key], *ends))
    return knobs


@public()
def tune(
    bot: BotLike,
    field: BotsLike = defaults.TUNE.field,
    *,
    params: Ranges = None,
    games: Count | None = None,
    generations: int = defaults.TUNE.generations,
    players: int | None = None,
    deck: DeckLike = None,
    rules: RulesLike = None,
    seed: int | None = None,
    cancel_luck: bool = True,
    **how: Unpack[Computing],
) -> Tuning:
    """Searches for the parameters with which a bot wins most. Tables: `parameters`, `check`, `history`.

    bot: the one to tune, alone among the field.
    field: the bots that share the other seats.
    params: the names of those to search, or a (low, high) for each; by default all numbers.
    games: for each candidate; by default 50,000, or four times that under a rulebook. The gain is then measured on
        twenty times as many, from another seed.
    generations: rounds of the search.

    >>> dr.tune("planner", params={"harm": (0, 2)}, games=200, generations=2).params
    """
    loaded, roster, game = load_bot(bot), Roster(), Conditions.read(deck, rules, seed, cancel_luck, takes_a_book=True)
    knobs, hero, opponents = _knobs(loaded, params), roster.gather(loaded)[0], roster.gather(field)
    games = game.plain_worth(defaults.TUNE.games) if games is None else games
    count, rounds = values.game_count(games), values.whole_number(generations, "generations", 1, 10_000)
    match, ranges = game.match(against(hero, opponents, players)), {knob.key: [knob.low, knob.high] for knob in knobs}
    settings = game.settings(
        bot=hero, field=opponents, params=ranges, games=count, generations=rounds, players=match.players
    )
    with Session(Tuning, settings, how) as session:
        session.engine.prepare([match])
        search = _optimiser(knobs, match.seed)
        history = pd.DataFrame(
            session.engine.counting(_search(session, search, match, knobs, count, rounds), rounds, "generations")
        )
        # This is the search's centre, since its best candidate was merely the luckiest.
        best = _params_at(knobs, search.result.xfavorite)
        fresh = replace(game, seed=hashed("fresh", game.seed))
        before, after = (LoneBot(one, opponents, players, fresh) for one in (hero, hero.with_values(best)))
        check, gain = _check(session, before, after, min(values.MAX_GAMES, 20 * count))
        tuned = loaded.with_params(**best)
        spec = roster.freeze(tuned).spec or str(tuned)
        searched = f"{plural(len(history), 'generation')} of {search.popsize} candidates"
        about = [f"{searched}, against {names_of(opponents)} at {match.players} seats.", str(game)]
        parameters = pd.DataFrame({"parameter": k.key, "start": k.start, "tuned": tuned.params[k.key]} for k in knobs)
        report = _report(hero.label, spec, gain, {"parameters": parameters, "check": check, "history": history}, about)
        return session.finish(report, params=jsonable(tuned.params), spec=spec, **gain.columns("gain"))


def _params_at(knobs: list[_Knob], xs: Iterable[float]) -> dict[str, Param]:
    return {knob.key: knob.value(float(x)) for knob, x in zip(knobs, xs, strict=False)}


def _with_params(match: Match, params: dict[str, Param]) -> Match:
    return replace(match, bots=(match.bots[0].with_values(params), *match.bots[1:]))


def _search(
    session: Session, search: Any, match: Match, knobs: list[_Knob], games: int, rounds: int
) -> Iterator[dict[str, Any]]:
    """Yields a row of the history for each generation."""
    for generation in range(1, rounds + 1):
        candidates = search.ask()
        matches = [match, *(_with_params(match, _params_at(knobs, xs)) for xs in candidates)]
        session.run(jobs := [Job.of(one, games, generation * STRIDE) for one in matches])
        start, *rates = (Rates(job.tally, match.line_up).of(0).value for job in jobs)
        with without_warnings():  # cma warns of ties, which common deals make usual
            search.tell(candidates, [-rate for rate in rates])
        yield {"generation": generation, "gain": np.mean(rates) - start, "best_gain": max(rates) - start}
        if search.stop():  # else a parameter that has no effect would drift without bound
            return


def _check(session: Session, start: LoneBot, tuned: LoneBot, games: int) -> tuple[pd.DataFrame, Estimate]:
    """Returns the win rate of each, and the gain."""
    session.run(start.add_games(games) + tuned.add_games(games))
    rates = {"start": start.win_rate(), "tuned": tuned.win_rate()}
    rows = (
        {"version": name, "games": rate.whole.games} | rate.estimate().columns("win_rate")
        for name, rate in rates.items()
    )
    return pd.DataFrame(rows), rates["tuned"].change_from(rates["start"])


def _optimiser(knobs: list[_Knob], seed: int) -> Any:
    with without_warnings():
        import cma
    random = np.random.default_rng(seed)
    ends = [[(getattr(knob, end) - knob.start) / knob.step for knob in knobs] for end in ("low", "high")]
    if len(knobs) == 1:  # cma needs two dimensions
        ends = [ends[0] + [-1], ends[1] + [1]]
    # Wins are whole numbers, so one generation of equal candidates is no reason to stop.
    stops = {"tolflatfitness": 3, "tolfun": 0, "tolfunhist": 0, "tolfacupx": 100}
    cma_options = stops | {
        "bounds": ends,
        "verbose": -9,
        "seed": math.nan,
        "randn": lambda *shape: random.standard_normal(shape),
    }
    return cma.CMAEvolutionStrategy(
        np.zeros(len(ends[0])), 0.5, cma_options | {"popsize": 8 + int(3 * math.log(len(ends[0])))}
    )


def _report(name: str, spec: str, gain: Estimate, tables: dict[str, pd.DataFrame], about: list[str]) -> Report:
    verdict = {
        1: "That is a real gain.",
        0: "That is too close to call; more games may tell.",
        -1: "That is a loss; keep the start.",
    }[gain.sign]
    finding = [
        f"On games that the search never saw, tuning changes the win rate by {text.percentage_points(gain)}. {verdict}",
        f"The tuned bot: {spec}",
    ]
    chart = Chart(
        kind="lines",
        x="generation",
        y="gain",
        unit="pp",
        y_label="candidates' mean gain, pp",
    )
    sections = [
        Section(
            name="parameters",
            title="Parameters",
            units=dict.fromkeys(("parameter", "start", "tuned"), "text"),
        ),
        Section(
            name="check",
            title="On fresh games",
            units={"version": "text", "games": "count", "win_rate": "rate"},
        ),
        Section(
            name="history",
            title="The search",
            note="Against the start, on each generation's own deals.",
            chart=chart,
        ),
    ]
    return Report(title=f"Tuning {name}", finding=finding, about=about, tables=tables, sections=sections)
