"""Searches a bot's parameters with CMA-ES."""

import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from dosrollos_sim import options
from dosrollos_sim.analysis.intervals import Estimate, batch_change, pooled
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.bots.bot import Bot, Number, Player, spell_params
from dosrollos_sim.bots.finding import BotLike, BotsLike, gather, load_bot
from dosrollos_sim.engine.match import Match, against, make_match
from dosrollos_sim.engine.runner import Job
from dosrollos_sim.errors import InputError
from dosrollos_sim.game.deck_files import DeckLike, read_deck
from dosrollos_sim.game.rules import RulesLike, make_rules
from dosrollos_sim.kernel.streams import hashed
from dosrollos_sim.report import text
from dosrollos_sim.report.sections import Chart, Report, Section
from dosrollos_sim.studies.session import STRIDE, Delivery, Session, batched, tallies
from dosrollos_sim.studies.study import Study

Ranges = Mapping[str, tuple[float, float] | None] | Iterable[str] | None


class Tuning(Study):
    """Also has the result as `params`, and as `spec` in the form that `--bots` takes."""

    @property
    def params(self) -> dict[str, Number]:
        return self._record["params"]

    @property
    def spec(self) -> str:
        return self._record["spec"]


@dataclass(frozen=True)
class _Knob:
    """A parameter as the optimiser sees it: 0 is the start, and 1 a large step."""

    key: str
    start: Number
    low: float
    high: float

    @property
    def step(self) -> float:
        return (
            (self.high - self.low) / 3
            if math.isfinite(self.high)
            else max(abs(self.start), 2 * isinstance(self.start, int)) or 1
        )

    def value(self, x: float) -> Number:
        number = min(self.high, max(self.low, self.start + x * self.step))
        return round(number) if isinstance(self.start, int) else float(f"{number:.4g}")


def _knobs(bot: Bot, ranges: Ranges) -> list[_Knob]:
    numbers = {key: value for key, value in bot.params.items() if not isinstance(value, bool)}
    if not numbers:
        raise InputError(
            f'bot {bot.name} has no numbers to tune; give it PARAMS = {{"name": 1.0}} and read table.params.name.'
        )
    chosen: Mapping[str, Any] = (
        ranges if isinstance(ranges, Mapping) else dict.fromkeys(options.listed(ranges or numbers))
    )
    options.known_keys(chosen, "parameter", numbers)
    knobs = []
    for key, bounds in (chosen or dict.fromkeys(numbers)).items():
        ends = (
            [-math.inf, math.inf]
            if bounds is None
            else [options.real_number(end, f"an end of {key}") for end in options.listed(bounds)]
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
    games: float | str = 200_000,
    generations: int = 20,
    players: int | None = None,
    deck: DeckLike = None,
    rules: RulesLike = None,
    seed: int | None = None,
    **delivery: Unpack[Delivery],
) -> Tuning:
    """Tunes the bot, alone against the field. Tables: `parameters`, `check`, `history`.

    `params` names those to search, or maps them to (low, high); by default all numbers. Each candidate of a
    generation plays the same `games` games. The gain is then measured on twenty times as many, from another seed.
    """
    loaded, opponents = load_bot(bot), gather(field)
    knobs, hero = _knobs(loaded, params), Player.of(loaded)
    count, rounds = options.game_count(games), options.whole_number(generations, "generations", 1, 10_000)
    match = make_match(
        against(hero, opponents, players), read_deck(deck), make_rules(rules), options.seed_or_fresh(seed)
    )

    def values(xs: Iterable[float]) -> dict[str, Number]:
        return {knob.key: knob.value(float(x)) for knob, x in zip(knobs, xs, strict=False)}

    def match_with(xs: Iterable[float]) -> Match:
        changed = replace(hero, params=hero.params | values(xs), changes=hero.changes | values(xs))
        return replace(match, bots=(changed, *match.bots[1:]))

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
    }
    with Session("tune", settings, **delivery) as session:
        session.engine.prepare([match])
        search, history = _optimiser(knobs, match.seed), []
        with session.engine.progress(rounds, "generations") as bar:
            for generation in range(1, rounds + 1):
                candidates = search.ask()
                jobs = [Job.of(one, count, generation * STRIDE) for one in (match, *map(match_with, candidates))]
                session.run(jobs)
                start, *rates = (Rates(job.tally, match.seats).of(0).value for job in jobs)
                with warnings.catch_warnings(action="ignore"):  # cma warns of ties, which common deals make usual
                    search.tell(candidates, [-rate for rate in rates])
                history.append(
                    {"generation": generation, "gain": np.mean(rates) - start, "best_gain": max(rates) - start}
                )
                if bar is not None:
                    bar.set_postfix_str(f"mean gain {text.number(history[-1]['gain'], 'points')} points", refresh=False)
                    bar.update()
        # The search's centre, not its best candidate: that one was merely the luckiest.
        centre, fresh = search.result.xfavorite, hashed("fresh", match.seed)
        old, new = (
            batched(replace(one, seed=fresh), min(options.MAX_GAMES, 20 * count)) for one in (match, match_with(centre))
        )
        session.run(old + new)
        check = pd.DataFrame(
            {
                "version": version,
                "games": (whole := pooled(tallies(jobs))).games,
                **Rates(whole, match.seats).of(0).columns("win_rate"),
            }
            for version, jobs in (("start", old), ("tuned", new))
        )
        gain = batch_change(_win_rate, tallies(old), _win_rate, tallies(new))
        tuned = loaded.with_params(**values(centre))
        spec = (hero.origin or hero.name) + spell_params(tuned._changes)
        others = text.in_words(list(dict.fromkeys(one.label for one in opponents)))
        about = [
            f"{text.plural(rounds, 'generation')} of {search.popsize} candidates, "
            f"against {others} at {match.players} seats."
        ]
        about.append(text.conditions([match.deck], match.rules, match.seed))
        parameters = pd.DataFrame({"parameter": k.key, "start": k.start, "tuned": tuned.params[k.key]} for k in knobs)
        tables = {"parameters": parameters, "check": check, "history": pd.DataFrame(history)}
        record = session.record() | {"params": tuned.params, "spec": spec, **gain.columns("gain")}
        return session.finish(Tuning(_report(hero.label, spec, gain, tables, about), record))


def _win_rate(tally: Any) -> float:
    return tally["wins"][0] / tally.games


def _optimiser(knobs: list[_Knob], seed: int) -> Any:
    with warnings.catch_warnings(action="ignore"):
        import cma
    random = np.random.default_rng(seed)
    ends = [[(getattr(knob, end) - knob.start) / knob.step for knob in knobs] for end in ("low", "high")]
    if len(knobs) == 1:  # cma needs two dimensions
        ends = [ends[0] + [-1], ends[1] + [1]]
    settings = {"bounds": ends, "verbose": -9, "seed": math.nan, "randn": lambda *shape: random.standard_normal(shape)}
    return cma.CMAEvolutionStrategy(
        np.zeros(len(ends[0])), 0.5, settings | {"popsize": 8 + int(3 * math.log(len(ends[0])))}
    )


def _report(name: str, spec: str, gain: Estimate, tables: dict[str, pd.DataFrame], about: list[str]) -> Report:
    verdict = (
        "That is too close to call; more games may tell.",
        "That is a real gain.",
        "That is a loss; keep the start.",
    )[gain.sign]
    finding = [
        f"On games that the search never saw, tuning changes the win rate by {text.points(gain)}. {verdict}",
        f"The tuned bot: {spec}",
    ]
    chart = Chart("lines", "generation", "gain", "points", "candidates' mean gain, in points", reference=0)
    sections = [
        Section("parameters", "Parameters", "parameters", dict.fromkeys(("parameter", "start", "tuned"), "text")),
        Section("check", "On fresh games", "check", {"version": "text", "games": "count", "win_rate": "rate"}),
        Section(
            "history", "The search", "history", note="Against the start, on each generation's own deals.", chart=chart
        ),
    ]
    return Report(f"Tuning {name}", finding, about, tables, sections)
