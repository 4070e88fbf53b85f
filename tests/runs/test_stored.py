"""What a release stored must open for ever. The samples in stored/ are never edited."""

import json
import re
import shutil
from pathlib import Path

import pytest
from helpers import VERSION_0_1, VERSION_0_2, VERSION_0_3, VERSION_0_4, card, counts, write_bot

import dosrollos_sim as dr
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.following import Follower
from dosrollos_sim.game.cards import SYMBOLS
from dosrollos_sim.learning.network_1 import seats
from dosrollos_sim.play.shelf import Shelf
from dosrollos_sim.reading.game_files import read_game


def test_a_match_opens_replays_and_extends():
    result = dr.load(VERSION_0_1 / "match")
    stored = json.loads((VERSION_0_1 / "match/result.json").read_text())
    assert list(result.win_rates["wins"]) == [bot["wins"] for bot in stored["bots"]]
    # The release wrote a card as number:points, with a line to say so. It is now in words.
    told = (VERSION_0_1 / "game-5.txt").read_text("utf-8").replace(" A card is shown as [number:points symbols].", "")
    short_card = rf"\b\d+:\d+( ({'|'.join(SYMBOLS)}))*"
    story = re.sub(r", who loses \d+ points", "", str(result.replay(5)))  # which 0.1 did not say
    assert story == re.sub(short_card, lambda match: result.deck.describe(card(match[0])), told)
    shutil.copytree(VERSION_0_1 / "match", "run")
    fresh = dr.simulate("greedy,revenge:grudge=5", 1200, rules={"target": 80}, seed=1)
    assert counts(dr.resume("run", games=1200, plots=False)) == counts(fresh)


def test_a_study_opens_and_a_checkpoint_resumes():
    study = dr.load(VERSION_0_1 / "study")
    assert study.plot("invasions").axes
    shutil.copytree(VERSION_0_1 / "checkpoint", "run")
    estimates = ["players", "rank", "bot", "edge"]  # the stored intervals lean upward, and are not repeated
    assert dr.resume("run", plots=False).ranking[estimates].equals(study.ranking[estimates])


STUDIES = [
    *(VERSION_0_1 / kind for kind in "study run balance robustness advise tune regret compare".split()),
    *(VERSION_0_2 / kind for kind in ("odds", "design", "solve")),
    *(VERSION_0_3 / kind for kind in "tournament race run balance design".split()),
    *(VERSION_0_4 / kind for kind in "tournament race cross gains".split()),
]


@pytest.mark.parametrize("folder", STUDIES, ids=lambda folder: folder.name)
def test_every_kind_of_study_opens_whole(folder):
    study, stored = dr.load(folder), json.loads((folder / "result.json").read_text())
    assert len(study.tidy())
    assert study.tidy()["deck"].notna().all()
    assert study.finding == " ".join(stored["finding"])
    again = json.loads((study.save("copy") / "result.json").read_text())
    for key in stored.keys() - {"layout", "tables"}:
        assert again[key] == stored[key]
    assert {name: again["tables"][name] for name in stored["tables"]} == stored["tables"]
    assert str(dr.load("copy")) == str(study)


@pytest.mark.parametrize(
    ("kind", "table", "columns"),
    [
        ("run", "results", ["value"]),
        ("balance", "summary", ["seat_gap", "skill", "lead_changes", "missed_rolls"]),
        ("robustness", "decks", ["gap"]),
    ],
)
def test_every_kind_of_checkpoint_resumes(kind, table, columns):
    shutil.copytree(VERSION_0_1 / f"{kind}-checkpoint", "run")
    resumed, unbroken = dr.resume("run", plots=False), dr.load(VERSION_0_1 / kind)
    assert resumed.tables[table][columns].to_numpy() == pytest.approx(unbroken.tables[table][columns].to_numpy())


def test_a_review_of_version_0_3_opens_whole():
    study = dr.load(VERSION_0_3 / "review")
    assert study.finding.startswith("Ana won")
    assert set(study.tidy("luck")["rules"]) == {"target=40"}


def test_a_position_an_experiment_a_deck_and_a_bot_open():
    assert dr.ask(VERSION_0_1 / "bot.py", VERSION_0_1 / "position.toml")["move"][0] == "steal 2:20 ojos from seat 3"
    assert dr.experiment(VERSION_0_1 / "experiment.toml").results["cell"].nunique() == 4


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"format_version": 1', '"format_version": 2', "later dosrollos-sim"),
        ('"tallies"', '"t"', "damaged"),
        ("}\n", "", "damaged"),
    ],
)
def test_a_later_or_damaged_result_is_refused(tmp_path, old, new, words):
    (tmp_path / "result.json").write_text((VERSION_0_1 / "match/result.json").read_text().replace(old, new))
    with pytest.raises(dr.InputError, match=words):
        dr.load(tmp_path)


def test_a_solved_bot_opens_and_plays_as_it_did():
    assert dr.simulate([VERSION_0_1 / "solved", "greedy"], 600, seed=1).win_rates["wins"].tolist() == [297, 303]


@pytest.fixture
def version_0_2():
    shutil.copytree(VERSION_0_2, "moved")
    return Path("moved")


@pytest.mark.parametrize(
    ("run", "bots"),
    [
        ("checkpoint", ["master", "greedy"]),
        ("solved", ["moved/solve", "master"]),
    ],
)
def test_a_match_of_version_0_2_resumes_twice(version_0_2, run, bots):
    dr.resume(version_0_2 / f"match-{run}", games=3000, plots=False)
    resumed = dr.resume(version_0_2 / f"match-{run}", games=3600, plots=False)
    assert counts(resumed) == counts(dr.simulate(bots, 3600, seed=1))


def test_a_solve_of_version_0_2_resumes_and_its_results_are_whole(version_0_2, monkeypatch):
    with monkeypatch.context() as patch:  # that version started from master
        patch.setattr("dosrollos_sim.studies.solve.solving.stored_bot", lambda _: dr.load_bot("master"))
        unbroken = dr.solve(games=20_000, rules={"target": 30}, players=3, seed=1).bot.params["weights"]
    # Another machine's matrix library may add in another order.
    resumed = dr.resume(version_0_2 / "solve-checkpoint", plots=False).bot.params["weights"]
    assert resumed == pytest.approx(unbroken, abs=5e-3)
    Path("moved/solve/weights.json").unlink()
    assert list(dr.load("moved/solve").bot.params["weights"]) == list(
        dr.load_bot(VERSION_0_2 / "solve").params["weights"]
    )
    design = dr.load("moved/design")
    assert len(design.deck) == 60
    assert design.rules.target == 100
    assert design.changes


def test_a_shipped_bot_may_be_tidied_and_so_may_what_a_user_borrows_from_it(monkeypatch):
    Path("borrower.py").write_text((VERSION_0_2 / "borrower.py").read_text())
    dr.simulate("master,borrower.py", 6, seed=1, out="run", plots=False, backend="python")
    before, plain = gather(["master"])[0], seats.biggest
    monkeypatch.setattr("dosrollos_sim.learning.network_1.policy.biggest", lambda renamed: plain(renamed))
    assert gather(["master"])[0].digest.of_bytecode == before.digest.of_bytecode
    assert dr.resume("run", games=12, plots=False).games == 12


@pytest.mark.parametrize(
    "edit",
    [
        ("self.lean * 2", "self.lean * 3"),
        ("Policy(1)", "Policy(2)"),
        ("return -points", "return points"),
        ("scale=4", "scale=5"),
        ("self.a + 1", "self.a + 2"),
        ("return 7", "return 8"),
        ("slotted.w = 2", "slotted.w = 3"),
        ("p + 11", "p + 12"),
        ("{5: 13}", "{5: 14}"),
        ("[15.0]", "[16.0]"),
        ("lambda: 17", "lambda: 18"),
    ],
    ids=[
        "a method's helper",
        "an object's state",
        "a base class",
        "a partial",
        "a named tuple's property",
        "a cached property",
        "an inherited slot",
        "inside a library's object",
        "behind a dict's method",
        "behind an array's method",
        "a defaultdict's factory",
    ],
)
def test_a_users_bot_is_known_by_all_the_code_that_runs(edit):
    top = """import collections, functools, typing, numpy as np
spread, look_up, dot = np.vectorize(lambda p: p + 11), {5: 13}.get, np.array([15.0]).dot
usual = collections.defaultdict(lambda: 17)
class Base:
    def __call__(self, points): return -points
class Policy(Base):
    def __init__(self, lean): self.lean = lean
    def _twice(self): return self.lean * 2
    def rate(self, card): return self(card.points) * self._twice()
    @functools.cached_property
    def lazy(self): return 7
class Slots: __slots__ = ("w",)
class Heir(Slots): __slots__ = ()
slotted = Heir()
slotted.w = 2
class Pair(typing.NamedTuple):
    a: int
    @property
    def more(self): return self.a + 1
rate, pair, scaled = Policy(1).rate, Pair(1), functools.partial(lambda x, scale: x * scale, scale=4)"""
    bot = Path(
        write_bot(
            "mine.py",
            "spread(1), look_up(5), dot([1]), usual[1]\nreturn scaled(rate(card)) + pair.more + slotted.w",
            top=top,
        )
    )
    dr.simulate([bot, "greedy"], 6, seed=1, out="run", plots=False, backend="python")
    assert dr.resume("run", games=12, plots=False).games == 12
    bot.write_text(bot.read_text().replace(*edit))
    with pytest.raises(dr.InputError, match="bot mine has changed"):
        dr.resume("run", games=18)


@pytest.mark.parametrize("run", ["classy", "borrower", "sliced", "miscompiled"])
def test_a_match_of_version_0_2_with_a_users_bot_opens_but_says_that_it_cannot_play_on(version_0_2, run):
    result = dr.load(version_0_2 / f"match-{run}")
    assert result.win_rates["wins"].sum() == result.games
    for use in (lambda: dr.resume(result.folder, games=3600), lambda: result.replay(1)):
        with pytest.raises(dr.InputError, match=r"before version 0\.3, which cannot vouch"):
            use()


def test_an_older_run_keeps_its_cards_whatever_their_file_now_gives():
    shutil.copytree(VERSION_0_1 / "match", "run")
    Path("box.csv").write_text("number,points,count\n7,9,30\n")
    stored = json.loads(Path("run/result.json").read_text())
    stored["settings"]["deck"]["source"] = str(Path("box.csv").resolve())
    Path("run/result.json").write_text(json.dumps(stored))
    dr.resume("run", games=900, plots=False)
    assert dr.resume("run", games=1200, plots=False).deck == dr.read_deck()


@pytest.fixture
def version_0_3():
    shutil.copytree(VERSION_0_3, "moved")
    return Path("moved")


def test_a_match_of_version_0_3_with_an_edition_a_python_bot_and_cancelled_luck_resumes(version_0_3):
    stored = json.loads((version_0_3 / "match-edition/result.json").read_text())
    assert dr.load(version_0_3 / "match-edition").bots == stored["bots"]
    game = {"deck": version_0_3 / "edition.toml", "cancel_luck": True, "seed": 1}
    fresh = dr.simulate([version_0_3 / "tuples.py", "greedy"], 900, **game)
    assert counts(dr.resume(version_0_3 / "match-edition", games=900, plots=False)) == counts(fresh)


def test_a_match_of_version_0_3_keeps_its_uneven_seats(version_0_3):
    named_in_full = dr.simulate("greedy,random,greedy", 1200, seed=1)
    assert list(dr.load(version_0_3 / "match-uneven").win_rates["seats"]) == [2, 1]
    dr.resume(version_0_3 / "match-uneven", games=900, plots=False)
    assert counts(dr.resume(version_0_3 / "match-uneven", games=1200, plots=False)) == counts(named_in_full)
    assert dr.load(version_0_3 / "match-uneven").replay(2).bots == named_in_full.replay(2).bots


@pytest.mark.parametrize(
    ("kind", "table", "rows", "column"),
    [
        ("tournament", "invasions", "players > 0", "edge"),
        ("race", "win_rates", "players > 0", "win_rate"),
        ("run", "results", "measure != 'minutes'", "value"),
        ("balance", "summary", "players > 0", "skill"),
    ],
)
def test_a_checkpoint_of_version_0_3_ends_as_its_unbroken_run(version_0_3, kind, table, rows, column):
    studies = dr.resume(version_0_3 / f"{kind}-checkpoint", plots=False), dr.load(version_0_3 / kind)
    resumed, unbroken = (list(study.tables[table].query(rows)[column]) for study in studies)
    assert resumed == pytest.approx(unbroken)


def test_a_design_of_version_0_3_carries_its_rules():
    assert dr.simulate("greedy", 6, deck=dr.load(VERSION_0_3 / "design").deck).rules.row_size == 4


def test_a_tables_folder_of_version_0_3_opens_whole(version_0_3):
    shelf = Shelf(version_0_3 / "table", None, None)
    assert shelf.deck == dr.read_deck(version_0_3 / "edition.toml")
    assert (shelf.rules.target, shelf.score.right) == (60, 3)
    game = Follower(read_game(*shelf.newest_first()))
    assert (game.record.names, game.due) == (("Team #1", "Mum and Dad", "Gizmo"), "over")


@pytest.fixture
def version_0_4():
    shutil.copytree(VERSION_0_4, "moved")
    return Path("moved")


@pytest.mark.parametrize(
    ("run", "bots", "game"),
    [
        ("joined", "moved/helped.py:scale=2+random,revenge:grudge=5+greedy", {}),
        ("rotated", "greedy,random", {"players": 3, "seating": "rotated"}),
        ("twins", "moved/twin.py,moved/twin.py,random", {}),  # that version gave the twin and greedy one row
    ],
)
def test_a_match_of_version_0_4_replays_and_resumes_twice(version_0_4, run, bots, game):
    folder, fresh = version_0_4 / f"match-{run}", dr.simulate(bots, 1200, seed=1, **game)
    assert dr.load(folder).replay(7).scores.equals(fresh.replay(7).scores)
    dr.resume(folder, games=900, plots=False)
    assert counts(dr.resume(folder, games=1200, plots=False)) == counts(fresh)


@pytest.mark.parametrize(
    ("kind", "table", "column"),
    [("tournament", "invasions", "edge"), ("cross", "pairings", "edge"), ("race", "win_rates", "win_rate")],
)
def test_a_study_of_version_0_4_that_stops_by_itself_ends_as_its_unbroken_run(version_0_4, kind, table, column):
    resumed, unbroken = dr.resume(version_0_4 / f"{kind}-checkpoint", plots=False), dr.load(version_0_4 / kind)
    assert list(resumed.tables[table][column]) == pytest.approx(list(unbroken.tables[table][column]))
    assert resumed.games == unbroken.games


def test_the_gains_of_version_0_4_still_give_their_choices():
    study = dr.load(VERSION_0_4 / "gains")
    assert study.choices()["gain"].sum() / study.games == pytest.approx(study.gains["gain"].iloc[0], abs=1e-5)


def test_a_tables_folder_of_version_0_4_opens_whole(version_0_4):
    shelf = Shelf(version_0_4 / "table", None, None)
    assert (shelf.deck.name, len(shelf.deck), shelf.rules.target) == ("Our box", 62, 60)
    assert [len(dr.read_deck(box)) for box in shelf.other_boxes()] == [61]
    (game,) = shelf.newest_first()
    assert len(read_game(game).steps) == 7
    assert [line.text.partition(" @")[0] for line in shelf.journal(game).correction.later] == [
        "Luis steals 7 from Ana",
        "Marta wins 4",
        "up 9",
    ]


def test_an_edit_to_a_bot_of_a_run_of_version_0_4_is_noticed(version_0_4):
    (version_0_4 / "aid.py").write_text((version_0_4 / "aid.py").read_text().replace("0.05", "0.06"))
    with pytest.raises(dr.InputError, match="has changed"):
        dr.resume(version_0_4 / "match-joined", games=900)


@pytest.mark.parametrize("bot", ["unseen", "classy"])  # the hash of the second held the path of that installation
def test_a_run_of_version_0_4_says_when_its_hash_could_not_see_the_bot(version_0_4, bot):
    result = dr.load(version_0_4 / f"match-{bot}")
    assert result.win_rates["wins"].sum() == result.games
    with pytest.raises(dr.InputError, match=f"could not see all of bot {bot}"):
        result.replay(1)


def test_bots_that_shared_a_row_in_version_0_4_do_not_replay_in_two(version_0_4):
    twins = [dr.Bot(name, steal=steal, explode=explode) for name in "ab" for steal, explode in [functions_of_twin()]]
    result = dr.load(version_0_4 / "match-twins")
    assert result.per_game(bots=[twins[0], twins[0], "random"])["winner"].count() == result.games
    with pytest.raises(dr.InputError, match="one and the same object"):
        result.replay(1, bots=[*twins, "random"])


def functions_of_twin():
    return dr.load_bot(VERSION_0_4 / "twin.py").parts.functions[:2]


def test_a_sweep_of_version_0_4_that_changed_a_named_parameter_does_not_resume(version_0_4):
    with pytest.raises(dr.InputError, match="also changed the grudge"):
        dr.resume(version_0_4 / "run-checkpoint")
