"""Learns to play one game: by self-play, or as the best reply to a table of some bot."""

import json
import time
from typing import Any, Unpack

import numpy as np
import pandas as pd
from msgspec import Struct

from dosrollos_sim import defaults
from dosrollos_sim.bots import weights as weight_files
from dosrollos_sim.bots.bot import Bot, Origin, TrainedFor
from dosrollos_sim.bots.finding import BotLike, load_bot, player_by, solved_bot, stored_bot
from dosrollos_sim.bots.frozen import FrozenBot
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.learning.gradients import Adam
from dosrollos_sim.learning.samples import sampler_for
from dosrollos_sim.learning.training import Course, Lesson, Progress, train
from dosrollos_sim.reading import values
from dosrollos_sim.reading.deck_files import DeckLike
from dosrollos_sim.reading.rule_text import RulesLike, read_rules
from dosrollos_sim.reading.values import Count
from dosrollos_sim.runs import releases
from dosrollos_sim.runs.formats import Damaged, Natural, RunRecord, checksum_of, jsonable, typed
from dosrollos_sim.runs.session import Computing, Session
from dosrollos_sim.studies.conditions import Conditions, GameSettings, StudyOfAGame
from dosrollos_sim.studies.public import public
from dosrollos_sim.studies.solve.exams import Exams
from dosrollos_sim.studies.solve.report import solution_report
from dosrollos_sim.studies.strategy import crib
from dosrollos_sim.threads import usable_cores

_PARTS = 4
_PART_ROWS = 42_000  # seats' states in a part of a round: about 500 games at four seats on the stand-in
_DEFAULT_ROUNDS = 180
_FIRST_RATES = {weight_files.NETWORK_1: 6e-4, weight_files.NETWORK_2: 4e-4}
_MARKS = 10  # on the learning curve


class TrainingRecord(Struct):
    """Holds the state of a `solve` that is under way."""

    rounds: Natural
    steps: Natural
    weights: list[float]
    mean: list[float]
    square: list[float]
    playing_by: list[float]
    curve: list[dict[str, int | float]]


class SolutionRecord(RunRecord, kw_only=True):
    training: TrainingRecord | None = None  # in a checkpoint
    weights: list[float] | None = None  # in a result
    learnt_checksum: str | None = None  # of whichever of the two it has

    def __post_init__(self) -> None:
        state = self.training
        if self.learnt_checksum not in (None, _checksum(state or self.weights)):
            raise ValueError("what it has learnt does not match its checksum")
        arrays = [state.weights, state.mean, state.square, state.playing_by] if state else [self.weights or []]
        fits = all(
            weight_files.version_of(array) and len(array) == len(arrays[0]) and np.abs(array).max() < 1e6
            for array in arrays
        )
        if not fits or (state and min(state.square) < 0):
            raise ValueError("its weights do not fit the network")


def _checksum(learnt: object) -> str:
    return checksum_of(json.dumps(jsonable(learnt)))


class Solution(StudyOfAGame, kind="solve"):
    """A solution also has what was learnt as `bot`. A saved one's folder can be named wherever a bot is."""

    check: pd.DataFrame
    curve: pd.DataFrame
    habits: pd.DataFrame
    crib: pd.DataFrame
    regret: pd.DataFrame
    _record: SolutionRecord

    @property
    def bot(self) -> Bot:
        if self.folder and (self.folder / weight_files.FILE).exists():
            return load_bot(self.folder.resolve())
        return solved_bot("solved", self._params, Origin(None, self.trained_for))

    @property
    def _params(self) -> dict[str, Any]:
        reply = self._record.settings["against"] is not None
        return {"weights": np.array(self._record.weights, np.float32), "reply": reply}

    @property
    def trained_for(self) -> TrainedFor:
        game = typed(self._record.settings, GameSettings)
        return TrainedFor(game.deck.as_deck(), read_rules(game.rules), typed(game.players, int))

    def _own_files(self) -> dict[str, str | bytes]:
        return {weight_files.FILE: weight_files.weights_json(**self._params, trained_for=self.trained_for)}


@public(resumes=Solution, without=("backend", "scheduler"))
def solve(
    deck: DeckLike = None,
    *,
    players: int = defaults.SOLVE.players,
    rules: RulesLike = None,
    against: BotLike | None = None,
    games: Count | None = None,
    seed: int | None = None,
    cancel_luck: bool = True,
    **how: Unpack[Computing],
) -> Solution:
    """Trains `champion` on for one game, and returns the result as `bot`.

    Tables: `check`, on games that training never saw; `curve`; `habits`, where it differs from `greedy`; `crib`;
    and `regret`, which is that of the solved bot among its own kind or, with `against`, of that bot.

    against: a bot, to learn the best reply to a table of it. By default it learns by self-play.
    games: those to learn from; by default about as many as two cores play in two minutes.

    >>> dr.solve("face-value", players=3, games=64).bot
    """
    field, game = None if against is None else gather([against])[0], Conditions.read(deck, rules, seed, cancel_luck)
    lesson, seed = Lesson(game.deck, game.rules, values.player_count(players), field), game.seed
    count, threads = None if games is None else values.game_count(games), how.get("threads")
    with Session(Solution, game.settings(players=lesson.players, against=field, games=count), how) as session:
        session.check_free([weight_files.FILE])
        so_far = session.resumed.training if isinstance(session.resumed, SolutionRecord) else None
        pupil = FrozenBot.of(player_by(so_far.weights) if so_far else stored_bot("champion"))
        start = _first_weights(field if field and field.build == pupil.build else pupil)
        network = weight_files.network_of(start)
        course = Course(pupil, lambda part: lesson, _PARTS, 16, 1, seed, _FIRST_RATES[network])
        exam = Exams(session, lesson, pupil, seed, game.cancel_luck)
        session.engine.prepare([course.match(0, start)[0], *exam.matches])
        stored_rounds = session.resumed and releases.default_rounds(session.resumed.versions, network)
        _size(course, start, count, stored_rounds or _DEFAULT_ROUNDS)
        weights, curve = _train(
            session, course, start, exam, values.whole_number(threads or usable_cores(), "threads", 1, 1024)
        )
        trained = course.rounds * course.round_games
        tables = {
            "check": exam.check(weights, trained),
            "curve": pd.DataFrame(curve).astype({"games": int}),
            "habits": exam.habits(weights, trained),
            "regret": exam.regret(weights, trained),
            "crib": crib.measure_crib(
                session.run, *lesson[:3], min(crib.GAMES, count or crib.GAMES), 0, game.cancel_luck
            ),
        }
        return session.finish(
            solution_report(lesson, seed, trained, tables), weights=weights.tolist(), learnt_checksum=_checksum(weights)
        )


def _size(course: Course, weights: np.ndarray, games: int | None, usual_rounds: int) -> None:
    """Sets the course's rounds. A first look at the games tells how many make a round of the usual size."""
    course.part_games = max(1, min(4096, round(_PART_ROWS * course.part_games / course.play(0, weights).targets.size)))
    if games:
        course.part_games = min(course.part_games, -(-games // _PARTS))
    course.rounds = -(-games // course.round_games) if games else usual_rounds


def _first_weights(bot: FrozenBot) -> np.ndarray:
    weights = bot.params["weights"].copy()
    if not bot.params["reply"]:  # self-play never sets this input, so its weights are still random
        sampler = sampler_for(weights)
        sampler.network.layers(weights)[0][1 + sampler.learner] = 0
    return weights


def _train(
    session: Session, course: Course, start: np.ndarray, exam: Exams, threads: int
) -> tuple[np.ndarray, list[dict[str, float]]]:
    state, curve = Progress.starting_at(start), []
    if isinstance(session.resumed, SolutionRecord) and (stored := session.resumed.training):
        arrays = [np.array(one, np.float32) for one in (stored.weights, stored.mean, stored.square, stored.playing_by)]
        if stored.rounds > course.rounds:
            raise Damaged("it has had more rounds than it was to have")
        state, curve = (
            Progress(Adam(arrays[0], arrays[1], arrays[2], stored.steps), arrays[3], stored.rounds),
            stored.curve,
        )
        session.games = session.resumed.games

    def record() -> RunRecord:
        adam = state.adam
        arrays = (one.tolist() for one in (adam.weights, adam.mean, adam.square, state.playing_by))
        training = TrainingRecord(state.rounds, adam.steps, *arrays, curve)  # type: ignore[call-arg]
        return session.record(training=training, learnt_checksum=_checksum(training))

    def mark_if_due() -> None:
        """The curve has a point at the start and after each tenth of the rounds."""
        games = state.rounds * course.round_games
        if state.rounds * _MARKS // course.rounds >= len(curve) and not (curve and curve[-1]["games"] == games):
            curve.append({"games": games} | exam.quiz(state.adam.weights, course.rounds * course.round_games))

    saver = session.checkpoints(record)
    with session.engine.progress(course.rounds * course.round_games, done=state.rounds * course.round_games) as bar:
        try:
            mark_if_due()
            clock = time.perf_counter()
            for latest in train(course, state, threads):
                state, session.games = latest, session.games + course.round_games
                session.engine.play_seconds += time.perf_counter() - clock
                mark_if_due()
                if bar is not None:
                    bar.update(course.round_games)
                if saver:
                    saver.write_if_due()
                clock = time.perf_counter()
        finally:
            if saver and state.rounds:
                saver.write()
    return state.adam.weights, curve
