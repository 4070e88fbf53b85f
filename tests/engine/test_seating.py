"""The order of the names decides no match: those that fill a table unevenly take turns at the extra seats."""

import numpy as np
import pytest
from helpers import counts, write_bot

import dosrollos_sim as dr
from dosrollos_sim.engine.seating import LineUp, schedule


@pytest.mark.parametrize(
    ("names", "seats"), [(n, s) for n in ([0, 1], [0, 1, 2], [0, 0, 1], [0, 0, 1, 1]) for s in (5, 6, 7)]
)
def test_every_name_has_an_equal_share_of_every_seat_in_every_deal(names, seats):
    line_up = LineUp.cycling(names, seats)
    for bot in set(names):
        assert (schedule(line_up, "balanced") == bot).mean(axis=1) == pytest.approx(names.count(bot) / len(names))
        assert line_up.share(bot) == pytest.approx(seats * names.count(bot) / len(names))


def test_swapping_the_names_changes_nothing():
    game = {"games": 3000, "players": 3, "deck": "action-heavy", "seed": 1, "cancel_luck": True}
    one, other = (dr.simulate(bots, **game) for bots in ("greedy,random", "random,greedy"))
    assert one.finding == other.finding
    assert one.win_rates.equals(other.win_rates[::-1])
    assert list(one.win_rates["seats"]) == [1.5, 1.5]


def test_a_rate_is_that_of_the_two_line_ups_together():
    shared = dr.simulate("greedy,random", 4e5, players=3, seed=1).win_rates.loc["greedy"]
    wins = [
        dr.simulate(bots, 3e5, seed=2).win_rates.loc["greedy", "wins"]
        for bots in ("greedy,random,greedy", "greedy,random,random")
    ]
    assert shared["win_rate"] == pytest.approx(sum(wins) / 9e5, abs=0.002)


def test_every_back_end_seats_them_alike():
    slow = write_bot("slow.py", "return (card.points,)")
    game = {"games": 36, "players": 5, "seed": 1}
    compiled = counts(dr.simulate("greedy,random,underdog", **game))
    assert counts(dr.simulate([slow, "random", "underdog"], **game)) == compiled
    assert counts(dr.simulate("greedy,random,underdog", backend="python", **game)) == compiled


def test_a_fields_names_take_turns_too():
    rates = dr.tournament("greedy,underdog", 600, against="random,next-up", seed=1).win_rates
    assert list(rates["seats"]) == [1, 1.5, 1.5] * 2
    assert np.average(rates["win_rate"][:3], weights=rates["seats"][:3]) == pytest.approx(0.25, abs=0.02)


def test_fixed_seats_and_full_line_ups_stay_as_given():
    for game in ({"bots": "greedy,random", "players": 3, "seating": "fixed"}, {"bots": "greedy,random,greedy"}):
        assert list(dr.simulate(games=6, **game).win_rates["seats"]) == [2, 1]


def test_the_replay_that_an_error_suggests_shows_the_error():
    bot = write_bot("bad.py", "return 1 // (table.rolls % 50)")
    with pytest.raises(dr.BotError, match="Replay it") as error:
        dr.simulate([bot, "greedy"], 3000, players=3, seed=1)
    with pytest.raises(dr.BotError, match="ZeroDivisionError"):
        eval(str(error.value).partition("Replay it: ")[2], {"dosrollos_sim": dr})
