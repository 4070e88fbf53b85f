"""A run takes one copy of a bot, whole, and every place plays an instance of it."""

import importlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import counts, write_bot
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import dosrollos_sim as dr
from dosrollos_sim.bots.turns import end_turns_of, turn

POSITION = dr.Position(held=[[], [3, 11], [7]], steals=1)
EXPLODE = {"explode": lambda table, victim: table.score[victim]}

# In each, `prepare` leaves the scores where `scores()` finds them.
SHARING = {
    "a list": "KEPT = [0] * 8\ndef prepare(table): KEPT[:] = table.score\ndef scores(): return KEPT",
    "a global": "kept = None\ndef prepare(table):\n global kept\n kept = table.score\ndef scores(): return kept",
    "a cell": "def pair():\n kept = None\n def put(table):\n  nonlocal kept\n  kept = table.score\n"
    " return put, lambda: kept\nprepare, scores = pair()",
    "a class": "class Kept:\n @classmethod\n def get(cls): return cls.score\n"
    "def prepare(table): Kept.score = table.score\nscores = Kept.get",
    "a module": "import aid\ndef prepare(table): aid.kept = table.score\ndef scores(): return aid.get()",
    "a view": "import numpy as np\nALL = np.zeros((2, 8))\nROW = ALL[1]\n"
    "def prepare(table): ALL[1, :4] = table.score\ndef scores(): return ROW",
}


@pytest.mark.parametrize("kind", SHARING)
def test_functions_that_shared_something_still_share_it_in_every_place(kind):
    Path("aid.py").write_text("kept = None\ndef get(): return kept")
    bot = write_bot("mine.py", "return card.points + scores()[victim] / 8", "return scores()[victim]", SHARING[kind])
    plain = write_bot("plain.py", "return card.points + table.score[victim] / 8")
    result, expected = (dr.simulate([one, "greedy"], 600, seed=1) for one in (bot, plain))
    assert counts(result) == counts(expected)
    assert result.decisions()["rating"].equals(expected.decisions()["rating"])
    assert result.per_game()["rolls"].equals(expected.per_game()["rolls"])
    assert result.replay(3).choices["rating"].equals(expected.replay(3).choices["rating"])
    assert counts(dr.simulate([bot, "greedy"], 600, seed=1, scheduler="local", threads=1)) == counts(expected)


CACHED = "return CACHE.setdefault((card, table.score[victim]), card.points + table.params.lean * table.score[victim])"


def test_each_set_of_parameters_has_a_cache_of_its_own():
    top = "PARAMS, CACHE = {'lean': 0.0}, {}"
    bots = (
        write_bot("mine.py", CACHED, top=top),
        write_bot("plain/mine.py", "return card.points + table.params.lean * table.score[victim]", top=top),
    )
    plans = ({"grid": {"bots": [[bot, "greedy"]], "params": {"mine": {"lean": [-1, 0, 1]}}}} for bot in bots)
    cached, plain = (dr.experiment(plan, 600, seed=1).results.query("measure == 'gap'")["value"] for plan in plans)
    assert cached.equals(plain)
    assert cached.nunique() == 3


def test_a_cache_of_what_the_deck_holds_is_not_carried_to_another_deck():
    rate = "return abs(card.points - {})"
    bots = (
        write_bot("mine.py", rate.format("KEPT.setdefault(0, table.totals.points / 60)"), top="KEPT = {}"),
        write_bot("plain.py", rate.format("table.totals.points / 60")),
    )
    plans = ({"grid": {"bots": [[bot, "greedy"]], "deck": ["stand-in", "face-value"]}} for bot in bots)
    cached, plain = (dr.experiment(plan, 600, seed=1).results["value"] for plan in plans)
    assert cached.equals(plain)


def test_the_original_is_left_alone_and_a_later_edit_does_not_reach_the_run(monkeypatch):
    Path("own_module.py").write_text(
        "class Taste:\n    sign, calls = 1, 0\n"
        "def steal(table, victim, card):\n    Taste.calls += 1\n    return Taste.sign * card.points"
    )
    monkeypatch.syspath_prepend(".")
    module = importlib.import_module("own_module")
    del sys.modules["own_module"]
    monkeypatch.setitem(sys.modules, "own_module", module)
    result = dr.simulate([dr.Bot("mine", steal=module.steal, **EXPLODE), "random"], 300, seed=1)
    assert module.Taste.calls == 0
    module.Taste.sign = -1
    assert result.per_game()["rolls"].equals(dr.simulate("greedy,random", 300, seed=1).per_game()["rolls"])


@pytest.mark.parametrize(
    ("top", "steal", "cause"),
    [
        ("import threading\nLOCK = threading.Lock()", "with LOCK:\n    return card.points", "it holds a lock"),
        ("SIGN = 1", "return eval('SIGN * card.points')", "it calls eval()"),
    ],
)
def test_a_bot_that_cannot_be_copied_plays_here_and_is_told_what_it_cannot_do(top, steal, cause, caplog):
    bots = [write_bot("mine.py", steal, top=top), "random"]
    result = dr.simulate(bots, 600, seed=1, out="run", plots=False)
    assert counts(result) == counts(dr.simulate("greedy,random", 600, seed=1))
    assert f"cannot be copied whole, since {cause}. It plays here" in caplog.text
    assert len(result.per_game()) == 600
    with pytest.raises(dr.InputError, match="could not be copied whole"):
        dr.resume("run", games=900)
    with pytest.raises(dr.InputError, match="cannot be sent to a cluster"):
        dr.simulate(bots, 60, scheduler="local", threads=1)


def test_parameters_share_no_cache_even_then():
    top = "import threading\nPARAMS, CACHE, LOCK = {'lean': 0.0}, {}, threading.Lock()"
    locked = dr.load_bot(write_bot("locked.py", f"with LOCK:\n    {CACHED}", top=top))
    plain = dr.load_bot(write_bot("plain.py", CACHED, top=top))
    assert counts(dr.simulate([locked, locked.with_params(lean=-1)], 600, seed=1)) == counts(
        dr.simulate([plain, plain.with_params(lean=-1)], 600, seed=1)
    )
    live = dr.load_bot(write_bot("live.py", f"globals()\n{CACHED}", top=top))
    with pytest.raises(dr.BotError, match="would share any cache"):
        dr.simulate([live, live.with_params(lean=-1)], 600)


def test_calls_from_several_threads_give_what_they_give_in_series(monkeypatch):
    write_bot("strategies/revenge.py", "random.seed(table.option_random)\nreturn random.random()", top="import random")

    def job(seed):
        return counts(dr.simulate("greedy,revenge", 120, seed=seed))

    in_series, usual = list(map(job, range(16))), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(job, range(16))) == in_series
    finally:
        sys.setswitchinterval(usual)


def test_a_bot_that_never_answers_does_not_keep_later_runs_waiting():
    has_turn = threading.Event()

    def stuck():
        with pytest.raises(BaseException), turn():  # noqa: B017
            while True:
                has_turn.set()

    (thread := threading.Thread(target=stuck, daemon=True)).start()
    has_turn.wait()
    end_turns_of([thread])

    def later_run():
        with turn():
            pass

    (later := threading.Thread(target=later_run, daemon=True)).start()
    for one in (thread, later):
        one.join(60)
        assert not one.is_alive()


def test_opposite_bots_that_differ_only_inside_a_librarys_object_have_a_row_each():
    def pipeline(sign):
        rows = pd.DataFrame({"points": [1, 5, 9, 20]})
        model = make_pipeline(FunctionTransformer(lambda frame: frame[["points"]]), LinearRegression())
        return {"rate": model.fit(rows, sign * rows["points"]).predict}

    def vectorized(sign):
        worth = np.vectorize(lambda points: sign * points)
        return {"steal": lambda table, victim, card: float(worth(card.points)), **EXPLODE}

    for make in (pipeline, vectorized):
        result = dr.simulate([dr.Bot("big", **make(1)), dr.Bot("small", **make(-1))], 1200, seed=1)
        assert result.finding.startswith("big is ahead of small")


def twin(name):
    return dr.Bot(name, steal=lambda table, victim, card: card.points + victim, **EXPLODE)


def test_only_the_same_name_file_or_object_shares_a_row():
    a, file = twin("a"), write_bot("mine.py")
    bots = [a, a, twin("a"), file, Path(file).resolve(), "greedy", "greedy", write_bot("other/mine.py")]
    seats = dr.simulate(bots, 1, seating="fixed").win_rates["seats"].to_dict()
    assert seats == {"a": 2, "a #2": 1, "mine": 2, "greedy": 2, "mine #2": 1}
    before = dr.load_bot(file)
    assert len(dr.simulate([before, write_bot("mine.py", "return 1")], 6).win_rates) == 2


@pytest.mark.parametrize(
    "study",
    [
        lambda bots: dr.simulate([*bots, "random"], 600, seed=1),
        lambda bots: dr.simulate(bots, 600, seating="fixed", seed=1),
        lambda bots: dr.tournament([*bots, "random"], 600, seed=1),
        lambda bots: dr.tournament([*bots, "random"], 3000, against="greedy", seed=1),
        lambda bots: dr.tournament(steal=bots, games=600, seed=1),
        lambda bots: dr.experiment({"grid": {"bots": bots, "against": "greedy"}}, 600, seed=1),
        lambda bots: dr.compare(*bots, games=100, seed=1),
        lambda bots: dr.robustness(bots, 60, decks=30, seed=1),
    ],
    ids=["match", "fixed seats", "tournament", "race", "cross", "experiment", "compare", "robustness"],
)
def test_a_study_says_when_entrants_chose_alike(study):
    assert "a and b chose alike" in study([twin("a"), twin("b")]).finding.replace("+greedy", "")
    assert "chose alike" not in study([twin("a"), "underdog"]).finding


def test_two_lambdas_on_one_line_each_compile_from_their_own_source(caplog):
    Path("mine.py").write_text(
        "over, steal = (lambda t, v, c: sum(x.hand for x in t.row) > 0), (lambda t, v, c: "
        "sum(x.hand for x in t.row) >= 0)\n"
        "def explode(table, victim): return 0"
    )
    assert set(dr.ask("mine.py", POSITION)["rating"]) == {1}
    assert "ordinary Python" not in caplog.text


@pytest.mark.parametrize(
    "body",
    [
        "return len([one.points for one in table.held[victim] if not one.hand])",
        "return sum([sum([c.points for c in hand]) for hand in table.held])",
        "cards = [c for c in table.held[victim] if c.points > 9]\ncards.append(card)\nreturn len(cards)",
        "card = [card.points for card in table.held[victim]][0] + card.number\nreturn card",
        "return np.array([table.score[seat] for seat in range(table.players) if seat != table.me]).mean()",
    ],
)
def test_a_list_comprehension_compiles(body, caplog):
    bots = [write_bot("mine.py", body, top="import numpy as np"), "greedy"]
    assert counts(dr.simulate(bots, 30, seed=1)) == counts(dr.simulate(bots, 30, seed=1, backend="python"))
    assert "ordinary Python" not in caplog.text


def test_a_sweep_is_refused_where_its_values_would_share_what_cannot_be_copied():
    cached = "return KEPT.__dict__.setdefault(str(card), table.params.k * card.points)"
    bot = write_bot("local.py", cached, top="import threading; KEPT, PARAMS = threading.local(), {'k': 1.0}")
    plan = {"grid": {"bots": [f"{bot},greedy"], "params": {"local": {"k": [1.0, -1.0]}}}}
    with pytest.raises(dr.BotError, match="would share any cache"):
        dr.experiment(plan, 30, backend="python")


@pytest.mark.parametrize("marker", ["np.nan", "math.nan", "dataclasses.MISSING"])
def test_a_librarys_marker_stays_itself(marker):
    top = f"import dataclasses, math, numpy as np; BONUS = {{5: {marker}}}"
    bot = write_bot("marked.py", f"return -card.points if BONUS[5] is {marker} else card.points", top=top)
    plain = write_bot("plain.py", "return -card.points")
    marked, expected = (dr.simulate([one, "greedy"], 60, seed=1, backend="python") for one in (bot, plain))
    assert counts(marked) == counts(expected)


def test_chance_is_told_from_state_in_a_bot_that_cannot_be_copied(caplog):
    counting = write_bot("counting.py", "return card.points + next(N) % 7", top="N = (n for n in range(10**9))")
    with pytest.raises(dr.BotError, match="keeps state"):
        dr.simulate([counting, "greedy"], 60, seed=1, backend="python")
    drawing = write_bot(
        "drawing.py", "return eval('card.points') + R.random()", top="import random; R = random.Random(3)"
    )
    dr.simulate([drawing, "greedy"], 60, seed=1, backend="python")
    assert "draws its own random numbers" in caplog.text
