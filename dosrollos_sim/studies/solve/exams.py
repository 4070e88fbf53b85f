"""How well some weights play, on games that training never saw, and how their play differs from `greedy`."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from dosrollos_sim.analysis.intervals import share_in_clusters
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.roster import shipped_bot
from dosrollos_sim.engine.match import against, make_match
from dosrollos_sim.engine.runner import Compute
from dosrollos_sim.game.rules import LATE, Rules
from dosrollos_sim.kernel.streams import hashed
from dosrollos_sim.kernel.watchers.options_log import OPTIONS_LOG
from dosrollos_sim.kernel.watchers.watcher import UNWATCHED
from dosrollos_sim.learning.training import Lesson, within_memory
from dosrollos_sim.runs.session import Session
from dosrollos_sim.studies.conditions import Conditions
from dosrollos_sim.studies.lone_bots import LoneBot
from dosrollos_sim.studies.match.rows import DecisionRows
from dosrollos_sim.studies.strategy.regret import judged_choices, regret_per_game


class Exams:
    """Holds all the ways in which a solve looks at its weights."""

    def __init__(self, session: Session, lesson: Lesson, pupil: FrozenBot, seed: int, cancel_luck: bool) -> None:
        """`pupil` is the shipped bot that plays by the same network."""
        self._session, self._lesson = session, lesson
        self._game = Conditions(lesson.deck, lesson.rules, hashed("exam", seed), cancel_luck, {})
        self._pupil = replace(pupil, label="the solved bot")
        shipped = [shipped_bot(name) for name in ("expert", "greedy", "master")]
        self._fields = list({bot.identity: bot for bot in [*filter(None, [lesson.field]), *shipped]}.values())
        self.matches = [self._alone(self._pupil, field).match for field in self._fields]
        self.matches.append(replace(self.matches[0], watcher=OPTIONS_LOG))

    def _alone(self, bot: FrozenBot, field: FrozenBot) -> LoneBot:
        return LoneBot(bot, [field], self._lesson.players, self._game)

    def _bot(self, weights: np.ndarray) -> FrozenBot:
        return self._pupil.with_values({"weights": weights, "reply": self._lesson.field is not None})

    def quiz(self, weights: np.ndarray, trained: int) -> dict[str, float]:
        """Sets a short exam, for the learning curve. It has deals of its own, the same each time."""
        alone = self._alone(self._bot(weights), self._fields[0])
        self._session.run(alone.add_games(max(200, min(trained // 10, 10**6)), lap=1))
        return alone.edge().estimate().columns("edge")

    def check(self, weights: np.ndarray, trained: int) -> pd.DataFrame:
        """Plays them alone among each field, beside `master` and `champion` on the same deals."""
        rows, games = [], max(2000, min(trained, 10**7))
        bots = [self._bot(weights), *(shipped_bot(name) for name in ("master", "champion"))]
        for field in self._fields:
            alone = [self._alone(bot, field) for bot in bots]
            self._session.run([job for one in alone for job in one.add_games(games)])
            new, master, champion = (one.edge() for one in alone)
            rows.append(
                {"field": field.label, "games": new.whole.games}
                | alone[0].win_rate().estimate().columns("win_rate")
                | new.estimate().columns("edge")
                | master.estimate().columns("master_edge")
                | new.change_from(master, len(self._fields)).columns("gain")
                | new.change_from(champion, len(self._fields)).columns("gain_over_champion")
            )
        return pd.DataFrame(rows)

    def regret(self, weights: np.ndarray, trained: int) -> pd.DataFrame:
        """Judges the bot that a reply was trained against, or else the solved one, among its own kind."""
        bot = self._lesson.field or self._bot(weights)
        games, rollouts = (int(np.clip(trained // 1500, least, 5000)) for least in (30, 100))
        match = replace(self._alone(bot, bot).match, watcher=UNWATCHED)
        choices = judged_choices(self._session, match, games, rollouts, self._game.cancel_luck)
        sizes = {"bot": bot.label, "games": games, "rollouts": rollouts}
        return pd.DataFrame([sizes | regret_per_game(choices, games).columns("regret")])

    def habits(self, weights: np.ndarray, trained: int) -> pd.DataFrame:
        """Counts, in several situations, how often it makes a move that `greedy` would not, while the game is open."""
        deck, rules, players, field = self._lesson
        bot = self._bot(weights)
        seated = against(bot, [field], players) if field else [bot] * players
        match = make_match(seated, deck, within_memory(rules), self._game.seed, "fixed")
        parts: list[pd.DataFrame] = []
        rows = DecisionRows(match, None, Compute(progress=False), max(200, min(trained // 100, 10_000)))
        rows.stream(lambda options: parts.append(_by_game(options[options["seat"] == 1] if field else options, rules)))
        return pd.DataFrame(
            {"action": action, "situation": situation, "choices": int(own["choices"].sum())}
            | share_in_clusters(own["unlike"].to_numpy(), own["choices"].to_numpy()).columns("unlike_greedy")
            for (action, situation), own in pd.concat(parts).groupby(level=[0, 1], sort=False)
        )


def _by_game(options: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """Counts, by situation and game, the choices whose options differ in worth, and the picks unlike greedy's."""
    worth = options["points"].where(options["action"] == "steal", options["victim_score"])
    by_choice = worth.groupby([options["game"], options["choice"]])
    most, least = by_choice.transform("max"), by_choice.transform("min")
    made = options.assign(unlike=worth < most)[options["picked"] & (least < most)]
    if not rules.equal_turns:  # a move that wins the game shows no habit
        made = made[made["own_score"] + made["points"] < rules.target]
    steals = made["action"] == "steal"
    late = made.filter(regex=r"^score_\d").max(axis=1) >= LATE * rules.target
    bolt, explosiva = (made.filter(regex=rf"^row_\d_{symbol}").any(axis=1) for symbol in ("bolt", "explosiva"))
    near = f"someone has {math.ceil(LATE * rules.target)} points"
    situations = {
        ("steal", "in all"): steals,
        ("steal", f"with a bolt in the row, before {near}"): steals & bolt & ~late,
        ("steal", f"with no bolt in the row, before {near}"): steals & ~bolt & ~late,
        ("steal", f"once {near}"): steals & late,
        ("steal", "with an explosiva in the row"): steals & explosiva,
        ("steal", "with an explosion still to make"): steals & (made["explosions_left"] > 0),
        ("explode", "in all"): ~steals,
    }
    games = np.unique([0, *options["game"].unique()])  # with 0, so that every situation has a row
    counts = {
        key: made[chosen].groupby("game")["unlike"].agg(unlike="sum", choices="size").reindex(games, fill_value=0)
        for key, chosen in situations.items()
    }
    return pd.concat(counts)
