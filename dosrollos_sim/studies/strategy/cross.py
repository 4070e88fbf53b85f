"""Pairs each way to steal with each way to explode, and says how much each matters."""

import itertools
import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from dosrollos_sim import defaults
from dosrollos_sim.analysis.intervals import Estimate, Resampled
from dosrollos_sim.bots.finding import BotsLike, bot_list
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.roster import Roster, names_of
from dosrollos_sim.engine.runner import Job
from dosrollos_sim.errors import InputError
from dosrollos_sim.report import text
from dosrollos_sim.report.layout import Chart, Section
from dosrollos_sim.report.reports import Report
from dosrollos_sim.studies import stopping
from dosrollos_sim.studies.conditions import Conditions
from dosrollos_sim.studies.lone_bots import LoneBot
from dosrollos_sim.studies.stopping import Question, is_clear
from dosrollos_sim.words import a_few, one_game_in


class Cross:
    """In this format of a tournament, each pairing sits alone among the field, and all meet the same deals."""

    def __init__(
        self,
        steal: BotsLike | None,
        explode: BotsLike | None,
        field: list[FrozenBot],
        roster: Roster,
        sizes: list[int],
        game: Conditions,
        games: int | None,
    ) -> None:
        self._thieves, self._bombers = _ways(steal, "steal", roster), _ways(explode, "explode", roster)
        self._field, self._game = field, game
        bots = [FrozenBot.joining(*pair) for pair in itertools.product(self._thieves.values(), self._bombers.values())]
        if len(bots) < 2:
            raise InputError("a cross needs at least two pairings; name another way to steal or to explode.")
        self._pairings = {size: [LoneBot(bot, field, size, game) for bot in bots] for size in sizes}
        most = games or game.plain_worth(defaults.TOURNAMENT.most)
        self._jobs = {size: [job for one in self._pairings[size] for job in one.add_games(most)] for size in sizes}
        self._stops_early = games is None

    @property
    def settings(self) -> dict[str, object]:
        thieves, bombers = list(self._thieves.values()), list(self._bombers.values())
        return {"steal": thieves, "explode": bombers, "against": self._field}

    @property
    def jobs(self) -> list[Job]:
        return [job for jobs in self._jobs.values() for job in jobs]

    def rounds(self) -> Iterator[list[Job]] | None:
        """The pairings of one table size are compared on the same deals, so they stop together."""
        questions = [Question(jobs, partial(self._is_settled, size)) for size, jobs in self._jobs.items()]
        return stopping.rounds(questions) if self._stops_early else None

    def _is_settled(self, size: int) -> bool:
        edges = [pairing.edge().resampled for pairing in self._pairings[size]]
        leads = (_lead(a, b, len(edges)) for a, b in itertools.combinations(edges, 2))
        return all(map(is_clear, leads)) and all(is_clear(effect) for *_, effect in self._effects(edges))

    def report(self) -> Report:
        rows, effects, finding = [], [], []
        for size, pairings in self._pairings.items():
            edges = [pairing.edge() for pairing in pairings]
            names = list(itertools.product(self._thieves, self._bombers))
            for (thief, bomber), edge in zip(names, edges, strict=True):
                rows.append(
                    {"players": size, "steal": thief, "explode": bomber, "games": edge.whole.games}
                    | edge.estimate(len(edges)).columns("edge")
                )
            by_name = {"+".join(pair): edge.resampled for pair, edge in zip(names, edges, strict=True)}
            finding.append(f"Alone among {names_of(self._field)} at {size} seats, {_the_best(by_name)}.")
            for what, high, low, effect in self._effects([edge.resampled for edge in edges]):
                effects.append({"players": size, "what": what, "best": high, "worst": low} | effect.columns("effect"))
                finding.append(_in_words(what, high, low, effect))
        tables = {"pairings": pd.DataFrame(rows), "effects": pd.DataFrame(effects)}
        about = ["A pairing's edge is its win rate less the fair rate.", str(self._game)]
        return Report(
            title="Whom to rob, and whom to explode", finding=finding, about=about, tables=tables, sections=_SECTIONS
        )

    def _effects(self, edges: list[Resampled]) -> Iterator[tuple[str, str, str, Estimate]]:
        """Yields the gap between each side's best way and its worst, and the largest that the two do not explain."""
        shape, step = (len(self._thieves), len(self._bombers)), max(edge.step for edge in edges)
        grid = np.array([[edge.value, *edge.left_out] for edge in edges]).reshape(*shape, -1)

        def estimate(values: np.ndarray, comparisons: int) -> Estimate:
            return Resampled(float(values[0]), values[1:], step).estimate(comparisons)

        by_thief, by_bomber = grid.mean(axis=1), grid.mean(axis=0)
        for what, names, means in (
            ("steal", list(self._thieves), by_thief),
            ("explode", list(self._bombers), by_bomber),
        ):
            if len(names) > 1:
                high, low = means[:, 0].argmax(), means[:, 0].argmin()
                yield what, names[high], names[low], estimate(means[high] - means[low], math.comb(len(names), 2))
        if min(shape) > 1:
            rest = (grid - by_thief[:, np.newaxis] - by_bomber + grid.mean(axis=(0, 1))).reshape(len(edges), -1)
            pairs = ["+".join(pair) for pair in itertools.product(self._thieves, self._bombers)]
            high, low = rest[:, 0].argmax(), rest[:, 0].argmin()
            yield "interaction", pairs[high], pairs[low], estimate(rest[high] - rest[low], math.comb(len(edges), 2))


def _ways(bots: BotsLike | None, role: str, roster: Roster) -> dict[str, FrozenBot]:
    """Returns, by label, the side of each bot that plays this role."""
    sides = [bot.sides[role == "explode"] for bot in bot_list("greedy" if bots is None else bots)]
    for side in sides:
        side.check_has(role)
    return {side.label: side for side in map(roster.freeze, sides)}


def _lead(edge: Resampled, other: Resampled, pairings: int) -> Estimate:
    return edge.change_from(other, math.comb(pairings, 2))


def _the_best(edges: dict[str, Resampled]) -> str:
    ranked = sorted(edges, key=lambda name: -edges[name].value)
    best = [name for name in ranked if _lead(edges[ranked[0]], edges[name], len(edges)).sign <= 0]
    return f"{a_few(best)} share first place, too close to call" if len(best) > 1 else f"{best[0]} did best"


def _in_words(what: str, best: str, worst: str, effect: Estimate) -> str:
    if what == "interaction":
        if effect.sign <= 0:
            return "The two were not shown to interact, so each can be chosen by itself."
        size = one_game_in(effect.value)
        return f"The two interact, by up to about {size}: {best} does better than its halves suggest."
    subject, acting = ("Whom it robs", "stealing") if what == "steal" else ("Whom it explodes", "exploding")
    if effect.sign <= 0:
        return f"{subject} was not shown to matter."
    return f"{subject} is worth about {one_game_in(effect.value)}, by {acting} as {best} and not as {worst}."


_SECTIONS = [
    Section(
        name="pairings",
        title=f"Each pairing's {text.EDGE_AXIS}",
        units={"players": "count", "steal": "text", "explode": "text", "edge": "pp"},
        note="Blue: it gains. In brackets: too close to call. The intervals of all cells hold together.",
        chart=Chart(
            kind="heat",
            x="explode",
            y="edge",
            unit="pp",
            y_label="steals as",
            x_label="explodes as",
            series="steal",
            panel="players",
        ),
    ),
    Section(
        name="effects",
        title="How much each matters",
        units={"players": "count", "what": "text", "best": "text", "worst": "text", "effect": "pp"},
        note="A way's worth is its mean over its pairings. The interaction is the widest gap in what is left.",
    ),
]
