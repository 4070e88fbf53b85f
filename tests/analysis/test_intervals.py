"""Every kind of interval holds the truth about 95% of the time or more, at a tiny, a middling and a large size.

The truth is exact, or comes from a run that is far larger than any under test. Each check has 100 or more
seeded trials, so 89% is the least that a true 95% gives.
"""

import itertools
from functools import cache

import numpy as np
import pandas as pd
import pytest
from helpers import FLOOR, coverage, deck_of

import dosrollos_sim as dr
from dosrollos_sim.analysis import intervals
from dosrollos_sim.analysis.card_figures import card_rows
from dosrollos_sim.analysis.measures import MEASURES, Pace
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.match import fill_table, make_match
from dosrollos_sim.engine.runner import BATCHES, STRIDE, Engine, Job, batched, tallies
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.kernel.watchers.stays import STAYS
from dosrollos_sim.report import text
from dosrollos_sim.studies.measured_match import MeasuredMatch
from dosrollos_sim.studies.strategy.regret import LARGE_MISTAKE

SHORT = {"target": 30}


def rows_covered(studies, truth, table, keys, column):
    """The share of studies in which all the intervals of a table hold together."""
    true = truth.tables[table].set_index(keys)[column]
    frames = (study.tables[table].set_index(keys).reindex(true.index) for study in studies)
    return np.mean([true.between(f[f"{column}_low"] - 1e-12, f[f"{column}_high"] + 1e-12).all() for f in frames])


@cache
def contest(games, seed):
    return dr.tournament("greedy,random,underdog,leader-hunter", games, players=3, rules=SHORT, seed=seed)


@pytest.mark.parametrize("games", [6, 300, 5000])
def test_rankings_and_invasions(games):
    truth, studies = contest(500_000, 0), [contest(games, seed) for seed in range(1, 101)]
    assert rows_covered(studies, truth, "ranking", "bot", "edge") >= FLOOR
    assert rows_covered(studies, truth, "invasions", ["invader", "field"], "edge") >= FLOOR
    ranking = pd.concat(study.ranking for study in studies)
    assert list((ranking["edge_low"] + ranking["edge_high"]) / 2) == pytest.approx(list(ranking["edge"]))


def played(trials):
    with Engine() as engine:
        engine.run([job for trial in trials for job in trial.jobs])
    return trials


@cache
def pairs_of_trials(games, count):
    """A match, and the same with another rule and a near twin of its first bot. Some games are unfinished."""
    rules, deck = Rules(target=40, max_rolls=70), dr.read_deck("action-heavy")
    old = make_match(fill_table(gather("greedy,random"), 3), deck, rules, 1)
    new = make_match(fill_table(gather("leader-hunter,random"), 3), deck, rules._replace(swept_cards_act=False), 1)
    firsts = (n * BATCHES * STRIDE for n in range(count))
    return [
        played([MeasuredMatch(match, MEASURES.values(), games, Pace.of(8), first) for match in (old, new)])
        for first in firsts
    ]


@pytest.mark.parametrize("games", [16, 400, 4000])
def test_every_measure_and_its_change(games):
    """The change in a win rate is also the gain that `tune` and `solve` report."""
    ((old, new),), low = pairs_of_trials(600_000, 1), {}
    for name, measure in MEASURES.items():
        pairs = [
            (a.reading(measure), b.reading(measure)) for a, b in pairs_of_trials(games, 200 if games == 400 else 100)
        ]
        before, after = (trial.reading(measure).estimate().value for trial in (old, new))
        rates = (
            coverage([a.estimate() for a, _ in pairs], before),
            coverage([b.change_from(a) for a, b in pairs], after - before),
        )
        if min(rates) < FLOOR - 0.02:  # the least of thirty checks
            low[name] = rates
    assert low == {}


@cache
def long_games():
    return dr.simulate(
        "greedy", 300_000, players=2, deck=deck_of(*["2:1"] * 120), rules={"target": 50}, seed=2
    ).per_game()["rolls"]


@pytest.mark.parametrize("games", [1, 16, 300, 5000])
@pytest.mark.parametrize("level", [0.5, 0.95])
def test_percentiles_of_long_games_whose_bins_are_wide(games, level):
    match = make_match(gather(["greedy"] * 2), deck_of(*["2:1"] * 120), Rules(target=50, max_rolls=10**6), 1, "fixed")
    jobs = [Job.of(match, games, n * STRIDE) for n in range(1, 101)]
    rolls = long_games()
    with Engine() as engine:
        engine.run(jobs)
    assert rolls.median() > 900
    estimates = [intervals.length_quantile_estimate(job.tally, level, 10**6) for job in jobs]
    assert coverage(estimates, rolls.quantile(level, "higher")) >= FLOOR


def test_few_finished_games_give_a_wide_interval_and_no_round_hundred():
    study = dr.balance(players=4, games=40_000, rules={"max_rolls": 16}, seed=1)
    row = study.summary.iloc[0]
    assert 0 < (1 - row["unfinished"]) * 40_000 < 30
    assert row["halfway_leader_wins_high"] - row["halfway_leader_wins_low"] > 0.1
    assert "100.00%" not in study.finding.partition("cannot finish")[2]


@pytest.mark.parametrize("games", [48, 1000, 10_000])
def test_the_figures_of_a_card(games):
    deck = deck_of(*["7:5 bolt"] * 5, *["4:12"] * 5, "2:20 ojos")
    match = make_match(gather(["greedy"] * 3), deck, Rules(target=25), 1, "fixed", STAYS)
    truth, *runs = [batched(match, games if n else 2_000_000, n * BATCHES * STRIDE) for n in range(101)]
    with Engine() as engine:
        engine.run([*truth, *itertools.chain(*runs)])
    rows = [card_rows(deck, tallies(run)) for run in runs]
    for n, true in enumerate(card_rows(deck, tallies(truth))):
        for column in ("seen", "stolen", "rolls_in_row", "effect"):
            assert coverage([text.estimate_in(run[n], column) for run in rows], true[column]) >= FLOOR, column


@pytest.mark.parametrize("decks", [30, 100, 400])
def test_slopes_and_means_over_decks(decks):
    """On samples from one large study, whose own figures are then the truth."""
    cells = family_study().decks.query("ruling == 'as given'")
    features = np.column_stack(
        [cells[["size", "mean_points", "bolt_share", "hand_share", "explosiva_share"]], cells["scheme"] == "flat"]
    )
    features, gaps, random = features.astype(float), cells["gap"].to_numpy(), np.random.default_rng(1)
    truth, samples = intervals.regression(features, gaps), random.integers(len(gaps), size=(300, decks))
    slopes = [intervals.regression(features[rows], gaps[rows]) for rows in samples]
    assert (
        np.mean(
            [all(not (s.low > t.value or s.high < t.value) for s, t in zip(one, truth, strict=True)) for one in slopes]
        )
        >= FLOOR
    )
    assert coverage([intervals.mean_of(gaps[rows]) for rows in samples], gaps.mean()) >= FLOOR


@cache
def family_study():
    return dr.robustness("greedy,random", 600, decks=300, rules=SHORT, seed=1)


TABLE = {"held": [["8 bolt", 3], [4, 7], [11, "5 hand"]], "row": [2, 9, 6], "steals": 1, "rules": {"target": 45}}


@cache
def advice(rollouts, seed):
    return dr.advise(dr.Position(**TABLE), bots="greedy", rollouts=rollouts, seed=seed)


@pytest.mark.parametrize("rollouts", [3, 100, 3000])
def test_advice(rollouts):
    truth, studies = (
        advice(1_000_000, 0).choices.set_index("choice")["win_chance"],
        [advice(rollouts, seed) for seed in range(1, 101)],
    )
    chances, gaps = [], []
    for choices in (study.choices.set_index("choice") for study in studies):
        chances += list(truth[choices.index].between(choices["win_chance_low"], choices["win_chance_high"]))
        gaps.append(
            (truth[choices.index] - truth[choices.index[0]]).between(choices["gap_low"], choices["gap_high"]).all()
        )
    assert min(np.mean(chances), np.mean(gaps)) >= FLOOR


@cache
def regret_by_game():
    decisions = dr.regret("random", games=1500, rollouts=300, rules={"target": 50}, seed=1).decisions
    return decisions.groupby("game")["regret"].sum().reindex(range(1, 6001), fill_value=0).to_numpy()


@pytest.mark.parametrize("games", [30, 200, 2000])
def test_regret(games):
    """On samples from one large study, thinned with games in which nothing is lost, as for a rare kind of mistake."""
    samples = np.random.default_rng(1).choice(regret_by_game(), (400, games))
    assert (
        coverage([intervals.mean_of_rare(sample, LARGE_MISTAKE) for sample in samples], regret_by_game().mean())
        >= FLOOR
    )


@pytest.mark.parametrize("games", [3, 40, 1000])
def test_shares_of_choices(games):
    random = np.random.default_rng(1)
    choices = 1 + random.poisson(3, (400, games))
    differing = random.binomial(choices, random.beta(1, 3, choices.shape))  # those of one game are alike
    assert (
        coverage([intervals.share_in_clusters(*pair) for pair in zip(differing, choices, strict=True)], 0.25) >= FLOOR
    )


@pytest.mark.parametrize("deals", [10, 1000, 100_000])
def test_an_interval_for_any_time_holds_however_often_it_is_looked_at(deals):
    """Two equal bots split one deal in six. The usual interval, looked at as often, soon crowns one."""
    looks = np.unique(np.geomspace(1, deals, 300).astype(int))
    steps = np.random.default_rng(1).multinomial(np.diff(looks, prepend=0), [1 / 12, 1 / 12, 5 / 6], (200, len(looks)))

    def errors(z):
        runs = steps.cumsum(axis=1).tolist()
        return np.mean(
            [
                any(intervals.Sums(a - b, a + b, a + b + c, -1, 1).mean(z(a + b + c)).sign for a, b, c in run)
                for run in runs
            ]
        )

    assert errors(intervals.z_at_any_time) <= 0.05
    assert deals < 1000 or errors(lambda deals: 1.96) > 0.15


def test_until_decided_reports_an_interval_that_holds():
    deck, true = deck_of(*["7:100"] * 3), 11 / 61
    runs = [
        dr.simulate("greedy,random", until_decided=True, players=2, seating="fixed", deck=deck, seed=seed)
        for seed in range(100)
    ]
    assert coverage([run.gaps.iloc[0, 2:].tolist() for run in runs], true) >= 0.95
    assert all(run.games == 10_000 and "greedy is ahead" in run.finding for run in runs)


@pytest.mark.parametrize(
    ("estimate", "unit", "shown"),
    [
        ((-0.00002, -0.00003, -0.00001), "pp", "-0.002 (-0.003 to -0.001)"),
        ((0.004, 0.00003, 0.008), "pp", "+0.400 (+0.003 to +0.800)"),
        ((0.999997, 0.9997, 0.9999999), "rate", "99.99970% (99.97000 to 99.99999)"),
        ((1, 0.9, 1), "rate", "100.00% (90.00 to 100.00)"),
        ((835, 832, 839), "count", "835 (832 to 839)"),
    ],
)
def test_rounding_never_contradicts_an_interval(estimate, unit, shown):
    assert text.with_interval(estimate, unit) == shown
