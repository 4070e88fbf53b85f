"""Populations, on games whose answers are known."""

import numpy as np
import pytest
from helpers import write_bot

import dosrollos_sim as dr
from dosrollos_sim.analysis.dynamics import Dynamics, tables_of
from dosrollos_sim.analysis.rates import Rates
from dosrollos_sim.analysis.survival import Survival
from dosrollos_sim.studies.strategy.population import finding


def payoffs_of(payoff, bots, seats):
    """`payoff` takes a bot and its rivals."""
    tables = tables_of(bots, seats)
    payoffs = np.zeros((len(tables), bots))
    for n, table in enumerate(tables):
        for place, bot in enumerate(table):
            payoffs[n, bot] = payoff(bot, table[:place] + table[place + 1 :])
    return payoffs


def survival(matrix, error=1e-4):
    payoffs = payoffs_of(lambda bot, rivals: matrix[bot][rivals[0]], len(matrix), 2)
    return Survival(payoffs, np.array([error**2 * np.eye(len(matrix))] * len(payoffs)), 2, seed=1)


def test_in_the_prisoners_dilemma_defectors_take_over():
    found = survival([[3, 0], [5, 1]])
    assert finding(found, ["kind", "mean"]) == [
        "From equal shares, mean takes over, and the others die out.",
        "That outcome holds in 100 of 100 resamples of the payoffs.",
    ]
    assert [(one.starts, round(one.most_gain, 6)) for one in found.equilibria()] == [(1, 0)]


def test_hawks_and_doves_settle_at_the_prize_over_the_cost():
    found = survival([[(2 - 8) / 2, 2], [0, 1]])
    assert found.fate.shares == pytest.approx([2 / 8, 6 / 8], abs=1e-4)
    assert "settles at a mixture: 75% dove and 25% hawk." in finding(found, ["hawk", "dove"])[0]


def test_a_stag_hunt_has_two_resting_places_each_with_its_basin():
    found = survival([[4, 0], [3, 3]]).equilibria()  # stags need a share of 3 in 4
    assert [list(one.fate.shares.round()) for one in found] == [[0, 1], [1, 0]]
    assert found[1].starts == pytest.approx(0.25, abs=0.12)


@pytest.mark.parametrize(("win", "rests"), [(1, False), (0.7, False), (1.5, True)])
def test_rock_paper_scissors_goes_round_unless_a_win_is_worth_more_than_a_loss(win, rests):
    found = survival([[0, -1, 2 * win], [win, 0, -1], [-2, win, 0]], error=1e-6)
    assert found.fate.rests == rests
    assert ("never comes to rest" in finding(found, list("RPS"))[0]) != rests
    assert found.equilibria()[0].fate.rests == rests


def test_a_gap_within_the_noise_names_no_survivor():
    matrix = [[1.004, 1.004, 2], [1, 1, 2], [0, 0, 0]]
    assert finding(survival(matrix, error=1e-4), list("ABC"))[0].startswith("From equal shares, A takes over")
    outcome, unparted, _ = finding(survival(matrix, error=0.01), list("ABC"))
    assert (outcome, unparted) == ("From equal shares, all but A and B die out.", "These games cannot part A and B.")


def test_an_outcome_that_hangs_on_the_noise_seldom_holds():
    assert 0.3 < survival([[1.01, 0], [0, 1]], error=0.1).holds < 0.7


def test_the_growth_at_four_seats_is_that_of_egttools():
    """The figures are from `replicator_equation_n_player` of EGTtools, for these payoffs."""
    payoffs = payoffs_of(lambda bot, rivals: np.sin(1 + 3 * bot + sum(rival**2 + rival for rival in rivals)), 3, 4)
    dynamics, shares = Dynamics(3, 4), np.array([0.5, 0.3, 0.2])
    growth = shares * dynamics.gains_in(shares, dynamics.by_company(payoffs[np.newaxis])[0])
    assert growth == pytest.approx([0.05785138965380578, -0.08572027666648743, 0.027868887012681642], abs=1e-9)


def test_a_tournament_plays_every_table_and_its_shares_add_up():
    twin = write_bot("twin.py")
    study = dr.tournament(["greedy", twin, "random"], 4000, population=True, players=3, seed=1, out="run")
    assert study.payoffs["table"].nunique() == 10
    alone = dr.simulate("greedy,random,random", 1e5, players=3, seed=2).win_rates["win_rate"]["greedy"]
    row = study.payoffs.query("line_up == 'greedy, random, random' and bot == 'greedy'").iloc[0]
    assert row["win_rate_low"] - 0.003 < alone < row["win_rate_high"] + 0.003
    assert list(study.population.groupby("generation")["share"].sum().round(9).unique()) == [1]
    assert "cannot part" in study.finding
    assert "takes over" not in study.finding
    assert list(study.equilibria["survives"]) == [True, True, False]
    assert list(study.equilibria["tied_with"]) == ["twin", "greedy", ""]
    assert str(dr.load("run")) == str(study)


def test_the_covariances_of_a_table_are_those_of_repeated_matches():
    runs = [dr.simulate("greedy,random,underdog", 1200, players=3, seed=seed) for seed in range(300)]
    measured = np.cov([run.win_rates["win_rate"] for run in runs], rowvar=False)
    stated = np.mean([Rates(run._outcome.tally, run._match.line_up).covariances() for run in runs], axis=0)
    assert stated == pytest.approx(measured, abs=0.3 * measured.max())
    assert stated[0, 1] < 0


def test_too_many_bots_are_refused_with_the_number_that_would_do():
    with pytest.raises(dr.InputError, match=r"1,001 ways.*name 9 bots or fewer"):
        dr.tournament(population=True)
