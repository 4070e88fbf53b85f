"""Searches a bot's parameters with CMA-ES."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.intervals import Estimate
from dosrollos_sim.analysis.measures import MEASURES, Context, Reading
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.bot import Bot, FrozenBot
from dosrollos_sim.bots.finding import BotLike, BotsLike, gather, load_bot
from dosrollos_sim.bots.parameters import Param, spell
from dosrollos_sim.engine.backends import BackendName
from dosrollos_sim.engine.match import Match, against, make_match
from dosrollos_sim.engine.runner import STRIDE, Compute, Job, Scheduler, batched, tallies
from dosrollos_sim.engine.tally import pooled
from dosrollos_sim.errors import InputError
from dosrollos_sim.kernel.streams import hashed
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike, read_game_of
from dosrollos_sim.reading.rule_text import RulesLike
from dosrollos_sim.reading.values import Count
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.runs.formats import RunRecord, jsonable
from dosrollos_sim.runs.session import Out, Session
from dosrollos_sim.studies.conditions import StudyOfAGame
from dosrollos_sim.threads import without_warnings
from dosrollos_sim.words import in_words, plural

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
        return (
            (self.high - self.low) / 3
            if math.isfinite(self.high)
            else max(abs(self.start), 2 * isinstance(self.start, int)) or 1
        )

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


def tune(
    bot: BotLike,
    field: BotsLike = "greedy",
    *,
    params: Ranges = None,
    games: Count = 50_000,
    generations: int = 20,
    players: int | None = None,
    deck: DeckLike = None,
    rules: RulesLike = None,
    seed: int | None = None,
    cancel_luck: bool = True,
    out: Out = None,
    plots: bool = True,
    backend: BackendName = "cpu",
    threads: int | None = None,
    scheduler: Scheduler = None,
    progress: bool | None = None,
) -> Tuning:
    """Tunes the bot, alone against the field. Tables: `parameters`, `check`, `history`.

    `params` names those to search, or maps them to (low, high); by default all numbers. Each candidate of a
    generation plays the same `games` games. The gain is then measured on twenty times as many, from another seed.
    """
    loaded, opponents = load_bot(bot), gather(field)
    knobs, hero = _knobs(loaded, params), FrozenBot.of(loaded)
    count, rounds = values.game_count(games), values.whole_number(generations, "generations", 1, 10_000)
    match = make_match(against(hero, opponents, players), *read_game_of(deck, rules), values.seed_or_fresh(seed))
    match = match.cancelling_luck(values.switch(cancel_luck, "cancel_luck"))

    def params_at(xs: Iterable[float]) -> dict[str, Param]:
        return {knob.key: knob.value(float(x)) for knob, x in zip(knobs, xs, strict=False)}

    def match_with(xs: Iterable[float]) -> Match:
        return replace(match, bots=(hero.with_values(params_at(xs)), *match.bots[1:]))

    settings = {
        "bot": hero,
        "field": opponents,
        "params": {knob.key: [knob.low, knob.high] for knob in knobs},
        "games": count,
    }
    settings |= {
        "generations": rounds,
        "players": match.players,
        "deck": match.deck,
        "rules": match.rules,
        "seed": match.seed,
        "cancel_luck": match.cancels_luck,
    }
    with Session(Tuning, settings, out, plots, Compute(backend, threads, scheduler, progress)) as session:
        session.engine.prepare([match])
        search, history = _optimiser(knobs, match.seed), []
        with session.engine.progress(rounds, "generations") as bar:
            for generation in range(1, rounds + 1):
                candidates = search.ask()
                jobs = [Job.of(one, count, generation * STRIDE) for one in (match, *map(match_with, candidates))]
                session.run(jobs)
                start, *rates = (Rates(job.tally, match.line_up).of(0).value for job in jobs)
                with without_warnings():  # cma warns of ties, which common deals make usual
                    search.tell(candidates, [-rate for rate in rates])
                history.append(
                    {"generation": generation, "gain": np.mean(rates) - start, "best_gain": max(rates) - start}
                )
                if bar is not None:
                    bar.set_postfix_str(f"mean gain {text.number(history[-1]['gain'], 'pp')} pp", refresh=False)
                    bar.update()
                if search.stop():  # else a parameter that has no effect would drift without bound
                    break
        # The search's centre, not its best candidate: that one was merely the luckiest.
        centre, fresh = search.result.xfavorite, hashed("fresh", match.seed)
        old, new = (
            batched(replace(one, seed=fresh), min(values.MAX_GAMES, 20 * count)) for one in (match, match_with(centre))
        )
        session.run(old + new)
        check = pd.DataFrame(
            {
                "version": version,
                "games": (whole := pooled(tallies(jobs))).games,
                **Rates(whole, match.line_up).of(0).columns("win_rate"),
            }
            for version, jobs in (("start", old), ("tuned", new))
        )
        before, now = (
            Reading(MEASURES["win_rate"], tallies(jobs), Context(match.line_up, match.rules.max_rolls))
            for jobs in (old, new)
        )
        gain = now.change_from(before)
        tuned = loaded.with_params(**params_at(centre))
        spec = (hero.origin or hero.name) + spell(FrozenBot.of(tuned).changes)
        others = in_words(list(dict.fromkeys(one.label for one in opponents)))
        about = [
            f"{plural(len(history), 'generation')} of {search.popsize} candidates, "
            f"against {others} at {match.players} seats."
        ]
        about.append(text.conditions([match.deck], match.rules, match.seed))
        parameters = pd.DataFrame({"parameter": k.key, "start": k.start, "tuned": tuned.params[k.key]} for k in knobs)
        tables = {"parameters": parameters, "check": check, "history": pd.DataFrame(history)}
        report = _report(hero.label, spec, gain, tables, about)
        return session.finish(report, params=jsonable(tuned.params), spec=spec, **gain.columns("gain"))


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
    verdict = (
        "That is too close to call; more games may tell.",
        "That is a real gain.",
        "That is a loss; keep the start.",
    )[gain.sign]
    finding = [
        f"On games that the search never saw, tuning changes the win rate by {text.percentage_points(gain)}. {verdict}",
        f"The tuned bot: {spec}",
    ]
    chart = Chart(kind="lines", x="generation", y="gain", unit="pp", y_label="candidates' mean gain, pp", reference=0)
    sections = [
        Section(
            name="parameters",
            title="Parameters",
            table="parameters",
            units=dict.fromkeys(("parameter", "start", "tuned"), "text"),
        ),
        Section(
            name="check",
            title="On fresh games",
            table="check",
            units={"version": "text", "games": "count", "win_rate": "rate"},
        ),
        Section(
            name="history",
            title="The search",
            table="history",
            note="Against the start, on each generation's own deals.",
            chart=chart,
        ),
    ]
    return Report(title=f"Tuning {name}", finding=finding, about=about, tables=tables, sections=sections)
