import logging
import re
import secrets
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, deck_of, write_bot

import dosrollos_sim as dr
from dosrollos_sim import InputError, Position
from dosrollos_sim.game.family import plausible_deck
from dosrollos_sim.studies.strategy import mixed_tables


def check_saved(study):
    """It reads back whole, and its page needs no other file and leads with the finding."""
    again = dr.load(study.save("saved"))
    assert str(again) == str(study)
    assert again.to_json() == study.to_json()
    page = Path("saved/report.html").read_text()
    assert not re.search(r'(src|href)="(?!data:)', page)
    assert page.count("<img") == len(study.plots) > 0
    assert page.index('class="finding"') < re.search("<h2>|<summary>", page).start()
    assert all(Path("saved", f"{name}.csv").exists() for name in study.tables)


def test_a_tournament_ranks_and_finds_invaders():
    study = dr.tournament("random,greedy,leader-hunter,underdog", 60_000, players=[2, 4], seed=1)
    ranks = study.ranking.set_index(["players", "bot"])["rank"]
    assert ranks[2].to_dict() == {"greedy": 1, "leader-hunter": 1, "underdog": 1, "random": 4}
    assert {ranks[4, "random"], ranks[4, "underdog"]} <= {3, 4}
    assert ranks[4, "greedy"] == 1
    defences = study.defences.set_index(["players", "bot"])
    assert defences.loc[(4, "greedy"), "holds"]
    assert "greedy" in defences.loc[(4, "random"), "invaded_by"]
    check_saved(study)


@pytest.mark.parametrize(("bots", "size"), [(12, 4), (12, 8), (5, 4), (3, 8), (2, 4), (4, 4)])
def test_every_bot_sits_at_the_mixed_tables_equally_often(bots, size):
    tables = np.array(mixed_tables.tables_for(bots, size, 1, False))
    assert tables.shape[1] == size
    assert len(set(np.bincount(tables.ravel(), minlength=bots))) == 1
    assert len({int((tables == bot).any(axis=1).sum()) for bot in range(bots)}) == 1


def test_new_line_ups_decks_and_parameters_compile_nothing(caplog):
    dr.simulate("revenge,greedy,random", 6, deck=deck_of(*["8:9"] * 65))
    dr.simulate("greedy", 6)
    with caplog.at_level(logging.INFO, "dosrollos_sim"):
        caplog.clear()
        dr.tournament(
            [f"revenge:grudge={n}" for n in range(10)] + ["greedy", "random"], 24, deck=deck_of(*["7:5 bolt"] * 200)
        )
        unique = secrets.randbelow(10**9)  # the tests' cache outlives a run of them
        dr.simulate(dr.Bot("new", steal=lambda table, victim, card: unique, explode=lambda table, victim: 0), 6)
    assert caplog.messages == ["Compiling the bot new; later runs reuse it."]


def test_an_experiment_gives_a_tidy_table_with_paired_changes():
    grid = {
        "bots": ["revenge,greedy"],
        "players": [3, 4],
        "params": {"revenge": {"grudge": [0, 50]}},
        "rules": {"target": [60]},
    }
    study = dr.experiment({"games": 100_000, "seed": 1, "grid": grid})
    gaps = study.results.query("measure == 'gap'").set_index(["revenge.grudge", "players"])
    assert list(gaps.loc[0, "value"]) == [0, 0]
    assert (gaps.loc[50, "value_high"] < 0).all()
    rolls = study.results.query("measure == 'mean_rolls' and players == 3").iloc[1]
    series = set(study.results.query("measure == 'win_rate' and players == 3")["series"])
    assert series == {"players=3; greedy", "players=3; revenge"}
    assert rolls["change_high"] - rolls["change_low"] < (rolls["value_high"] - rolls["value_low"])
    check_saved(study)


def test_two_bots_of_one_name_stay_two_series_while_a_parameter_varies():
    bots = [write_bot(f"{sign}/mine.py", f"return {sign} * card.points", top="PARAMS = {'k': 1}") for sign in (1, 2)]
    grid = {"bots": [bots], "params": {"mine": {"k": [1, 2]}}}
    results = dr.experiment({"games": 16, "seed": 1, "grid": grid}, backend="python").results
    assert list(results.query("measure == 'win_rate'")["series"]) == ["mine", "mine #2"] * 2


@pytest.mark.parametrize("path", sorted((ROOT / "experiments").glob("*.toml")), ids=lambda path: path.stem)
def test_shipped_experiments_run(path):
    study = dr.experiment(path, games=2000)
    assert study.results["cell"].nunique() > 1
    assert study.results["value"].notna().all()


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ('gmaes = 5\n[grid]\nbots = "greedy"', "did you mean 'games'"),
        ('[grid]\nbots = "greedy"\nplayer = 3', "did you mean 'players'"),
        ('[grid]\nbots = "greedy"\nrules.traget = [5]', "did you mean 'target'"),
        ('[grid]\nbots = "revenge"\nparams.revenge.gruge = [5]', "did you mean 'grudge'"),
        ('[grid]\nbots = "greedy"\nplayers = [2, 9]', "from 2 to 8"),
        ('measures = ["gaps"]\n[grid]\nbots = "greedy"', "did you mean 'gap'"),
        ("[grid]\nbots = greedy", "not valid TOML"),
        ("", "needs bots"),
    ],
)
def test_a_mistake_in_an_experiment_is_found_before_play(toml, words):
    Path("plan.toml").write_text(toml)
    with pytest.raises(InputError, match=f"plan.toml.*{words}"):
        dr.experiment("plan.toml", games=1e12)


def test_balance_on_a_deck_whose_figures_are_known():
    row = dr.balance(deck_of(*["7:100 bolt"] * 3), players=2, games=200_000, seed=1).summary.iloc[0]
    known = {
        "median_rolls": 4,
        "p95_rolls": 17,
        "seat_gap": 11 / 61,
        "missed_rolls": 5 / 6,
        "dead_actions": 1,
        "halfway_leader_wins": 1,
    }
    assert row[list(known)].to_dict() == pytest.approx(known, abs=0.006)
    assert list(row[["skill", "lead_changes", "comebacks", "unfinished"]]) == [0, 0, 0, 0]


def test_the_flow_of_games_matches_their_replays():
    study = dr.balance(players=3, games=16, seed=1)
    changes = halfway_wins = comebacks = 0
    for batch in range(16):
        game = dr.replay(batch * 2**40 + 1, bots="greedy", players=3, seed=1, seating="fixed")
        scores, leader = game.scores, None
        for _, row in scores[scores.max(axis=1) > 0].iterrows():
            if leader is None or row.max() > row[leader]:
                changes, leader = changes + (leader is not None), row.idxmax()
        half = scores[scores.max(axis=1) >= 50].iloc[0]
        halfway_wins += half.idxmax() == game.winner
        comebacks += half.max() - half[game.winner] >= 25
    assert list(16 * study.summary.iloc[0][["lead_changes", "halfway_leader_wins", "comebacks"]]) == [
        changes,
        halfway_wins,
        comebacks,
    ]


def test_balance_removes_symbols_and_sets_decks_side_by_side():
    study = dr.balance("stand-in", "face-value", players=[4, 6], games=16_000, seed=1)
    without = study.symbols.query("deck == 'stand-in' and players == 4").set_index("without")
    assert without.loc["explosiva", "median_rolls_high"] < 0 < without.loc["ojos", "median_rolls_low"]
    assert without.loc["bolt", "skill_high"] < 0
    clog = study.numbers.query("deck == 'stand-in' and players == 4").set_index("number")["share_of_row"]
    assert clog.sum() == pytest.approx(1)
    assert clog[3] > 2 * clog[7]
    assert "cannot finish" in study.finding
    check_saved(study)


def test_robustness_finds_what_drives_a_gap():
    study = dr.robustness("random,greedy", 6000, decks=40, seed=1)
    assert "greedy is ahead of random" in study.finding
    assert study.verdicts["flips"].sum() == 0
    assert study.verdicts["holds"].min() > 25
    strongest = study.drivers.iloc[0]  # where all cards are worth the same, taking the biggest is no skill
    assert strongest["feature"] == "points: flat, not rarity"
    assert strongest["effect_high"] < 0
    assert len({plausible_deck(1, number)[0] for number in range(300)}) == 300
    check_saved(study)


def test_tuning_undoes_a_bad_start_and_gives_a_usable_spec():
    bot = write_bot(
        "lean.py", "return card.points + table.params.lean * table.score[victim]", top="PARAMS = {'lean': -1.0}"
    )
    study = dr.tune(bot, games=10_000, generations=8, seed=1)
    assert study.params["lean"] > -0.2
    assert "a real gain" in study.finding
    assert dr.load_bot(study.spec).params == study.params
    check_saved(study)
    with pytest.raises(InputError, match="no numbers to tune"):
        dr.tune("greedy")


def test_the_expert_beats_three_greedy_bots():
    assert dr.simulate("expert,greedy,greedy,greedy", 4e6, seed=1).win_rates.loc["expert", "ci_low"] > 0.2510


def test_regret_counts_no_noise_where_all_moves_are_equal():
    deck = deck_of(*(f"{number}:10 bolt" for number in range(3, 12) for _ in range(6)))
    study = dr.regret("greedy", games=60, rollouts=60, players=2, deck=deck, rules={"target": 60}, seed=1)
    assert len(study.decisions) > 50
    assert not study.decisions["regret"].any()
    check_saved(dr.regret("random", games=40, rollouts=1000, seed=1))


@pytest.mark.parametrize(("bot", "words"), [("random", "passed up a bigger card"), ("greedy", "a smaller card")])
def test_regret_names_the_costliest_mistake(bot, words):
    assert words in dr.regret(bot, games=150, rollouts=1000, seed=1).mistakes["mistake"][1]


TABLE = {"held": [["8 bolt", 3, 3, 3, 11, 11], [4, 7], [11, "5 hand"]], "row": [2, 9, 6], "steals": 1}


def test_advice_finds_the_win_and_admits_a_tie():
    study = dr.advise(Position(**TABLE, rules={"target": 98}), bots="greedy", rollouts=20_000, seed=1)
    assert study.finding.startswith("Best: steal an 11 worth 15 from seat 3. It wins the game.")
    check_saved(study)
    tie = dr.advise(
        Position(held=[["8 bolt"], [3], [11]], row=[2, 9, 6], steals=1), bots="greedy", rollouts=200, seed=1
    )
    assert list(tie.choices["verdict"]) == ["best", "too close to call"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"row": [2, 9, 3]}, "4 of the card '3:15', but the deck has only 3"),
        ({"row": [2, 9, "7 ojos"]}, "no card '7 ojos'"),
        ({"row": [2, 9]}, "list its three cards"),
        ({"held": [["8 bolt"], ["7 stack"]]}, "cannot hold"),
        ({"under": [7]}, "whoever wins it keeps it"),
        ({"steals": 0}, "nothing to choose"),
        ({"explosions": 1}, "has won cards that give 0"),
        ({"held": [["12 bolt"], [4, 7]]}, "an explosion must be due too"),
        ({"held": [["8 bolt", "5 bolt"], [4, 7]], "steals": 2}, "no one roll"),
        ({"won": ["5 bolt"]}, "list it among that seat's held cards"),
        ({"won": ["8 bolt", 3]}, "one roll wins cards of one number"),
        ({"players": ["A", "B", "C"], "roller": "D"}, "not a player"),
        ({"players": ["A", "a", "C"]}, "a name of their own"),
        ({"roller": 4}, "roller must be"),
        ({"rules": {"target": 20}}, "seat 3 has 25 points and would already have won"),
    ],
)
def test_an_impossible_position_is_refused(change, words):
    with pytest.raises(InputError, match=words):
        dr.advise(Position(**TABLE | change))


def test_a_position_is_typed_as_at_a_table():
    held = {"Me": [5, "a 12 worth 20 with bolt"], "Ana": ["6 hand", 3]}
    position = Position(held=held, roller="me", won=["12 bolt"], row=[4, 7, 9], last_robbed_by=["Ana", 0])
    assert (position.steals, position.explosions, position.last_robbed_by) == (1, 1, (2, 0))
    assert (
        Position(held=[[], [3]], won=["7 stack"], row=[4, 7, 9], roll=2).to_toml()
        == Position(held=[[], [3]], under=["7 stack"], row=[4, 7, 9], roller=2).to_toml()
    )
    assert "steal a 3 worth 15 from Ana, then explode Ana" in dr.advise(position, bots="greedy", rollouts=10).finding


def test_advice_sets_equal_cards_aside_spends_rollouts_on_close_ones_and_says_why():
    position = Position(
        held=[["8 bolt"], [2, 7], [3, 11]], row=["7 bolt", "6 bolt", "5 bolt"], steals=1, rules={"target": 60}
    )
    study = dr.advise(position, bots="greedy", seed=1)
    assert len(study.choices) == 4
    assert "of the same worth does about as well" in study.finding
    assert set(study.choices["move_1_points"]) == {5, 15, 20}
    reasons = study.reasons.set_index(study.choices["move_1_points"][study.reasons["rank"] - 1])
    assert reasons.loc[15, "score_1"] == 23
    assert reasons.loc[15, "robbed_next"] < 0.5
    assert "being the next one robbed" in study.finding
    assert str(study).index("Best:") < str(study).index("Seat 2 has")
    close = dr.advise(
        Position(held=[["8 bolt"], [3, 7], [11, 7]], row=[2, 9, 6], steals=1, roll=2, rules={"target": 90}),
        bots="greedy",
        seed=1,
    )
    assert close.choices["rollouts"].iloc[-1] == 25_000


def test_a_position_on_any_deck_survives_its_file():
    game = dr.replay(2, bots="random", seed=1, deck=plausible_deck(1, 1)[0], rules={"refill_before_actions": False})
    position = game.position(3)
    position.save("position.toml")
    assert vars(dr.read_position("position.toml")) == vars(position)
    pd.testing.assert_series_equal(
        dr.ask("random", position)["move"].sort_values(ignore_index=True),
        game.choices.query("choice == 3")["move"].sort_values(ignore_index=True),
    )


@pytest.mark.parametrize("study", [dr.balance, dr.tournament])
def test_a_study_in_which_no_game_finishes_says_so(study):
    arguments = {"bots": "greedy,random"} if study is dr.tournament else {}
    result = study(games=16, players=2, rules={"max_rolls": 1}, **arguments)
    assert result.finding.startswith("No game finished")
    assert study is dr.tournament or result.summary["unfinished_high"].max() == 1
    check_saved(result)


@pytest.mark.parametrize("games", [20, 12_000])
def test_a_ranking_from_a_sample_of_tables_covers_that_from_all_tables(games, monkeypatch):
    bots = "random,underdog,next-up,greedy,leader-hunter,revenge,planner"
    options = {"players": 3, "deck": "action-heavy", "rules": {"target": 50}, "cancel_luck": False}
    truth = dr.tournament(bots, 200_000, seed=0, **options).ranking.set_index("bot")["edge"]
    monkeypatch.setattr(mixed_tables, "_MOST_PLAIN_TABLES", 34)  # of 35
    runs = [dr.tournament(bots, games, seed=seed, **options).ranking.set_index("bot") for seed in range(1, 21)]
    assert sum(truth[run.index].between(run["edge_low"], run["edge_high"]).all() for run in runs) >= 18
    if games > 20:  # a lucky draw of rivals would move an edge by more than this
        assert np.mean([(run["edge"] - truth).pow(2).mean() for run in runs]) ** 0.5 < 0.0012


def test_a_tiny_tournament_crowns_nobody():
    assert list(dr.tournament("greedy,random", 1, players=2, seed=22042381).ranking["rank"]) == [1, 1]
