"""Whatever stops a run, or happens to its files, costs little and is never passed over in silence."""

import errno
import inspect
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from unittest import mock

import pytest
from helpers import COMMAND, ROOT, counts, deck_of, start, stopped, write_bot

import dosrollos_sim as dr
from dosrollos_sim.engine.runner import Engine
from dosrollos_sim.jit.helper import Helper
from dosrollos_sim.runs import folder

FORMAT_1 = ROOT / "tests/stored/format-1"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pipes")


@pytest.mark.parametrize("trouble", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")], ids=repr)
@pytest.mark.parametrize(
    "study",
    [
        lambda: dr.tournament("greedy,random", 60, out="run"),
        lambda: dr.tune("revenge", games=12, generations=1, out="run"),
    ],
)
def test_resuming_finishes_a_folder_that_has_only_its_result(study, trouble, monkeypatch):
    def write(path, content, plain=folder.write_atomically):
        if path.name != "result.json":
            raise trouble
        plain(path, content)

    with monkeypatch.context() as patch, pytest.raises((KeyboardInterrupt, dr.DosRollosError)):
        patch.setattr(folder, "write_atomically", write)
        study()
    assert os.listdir("run") == ["result.json"]
    resumed = dr.resume("run")
    names = [
        "result.json",
        "report.html",
        *(f"{name}.csv" for name in resumed.tables),
        *(f"{name}.png" for name in resumed.plots),
    ]
    assert sorted(os.listdir("run")) == sorted(names)


def leaves(value, path=()):
    """The paths to all the keys of some JSON, down to three levels."""
    for key, item in value.items() if isinstance(value, dict) and len(path) < 3 else ():
        yield (*path, key)
        yield from leaves(item, (*path, key))


@pytest.mark.parametrize("sample", ["match/result.json", "checkpoint/checkpoint.json", "tune/result.json"])
def test_a_missing_key_never_gives_a_traceback(sample):
    whole, refused = (FORMAT_1 / sample).read_text(), 0
    for n, (*path, last) in enumerate(leaves(json.loads(whole))):
        inner = fields = json.loads(whole)
        for key in path:
            inner = inner[key]
        del inner[last]
        Path(str(n)).mkdir()
        Path(str(n), Path(sample).name).write_text(json.dumps(fields))
        try:
            assert str(dr.resume(str(n), plots=False))
        except dr.InputError:
            refused += 1
    assert refused > 15


def test_a_changed_digit_is_found_in_old_and_new_files():
    shutil.copytree(FORMAT_1 / "match", "old")
    dr.simulate(games=600, seed=1, out="new", plots=False)
    for run, old, new in [("old", "[299, 301]]", "[699, 301]]"), ("new", '"steals": [0, [', '"steals": [0, [1')]:
        Path(run, "result.json").write_text(Path(run, "result.json").read_text().replace(old, new))
        with pytest.raises(dr.InputError, match=r"damaged or was edited \(its tallies do not"):
            dr.resume(run, games=1200)


@pytest.mark.parametrize("content", ["", "{}"])
def test_an_empty_checkpoint_does_not_block_a_good_result(content):
    dr.simulate(games=600, seed=1, out="run", plots=False)
    Path("run/checkpoint.json").write_text(content)
    assert counts(dr.resume("run", games=1200, plots=False)) == counts(dr.simulate(games=1200, seed=1))


def test_a_run_from_before_a_rule_existed_takes_its_default():
    shutil.copytree(FORMAT_1 / "match", "run")
    assert dr.load("run").rules.row_size == 3
    with pytest.raises(dr.InputError, match="rule row_size has changed from 3 to 4"):
        dr.resume("run", rules={"row_size": 4})


def test_a_moved_project_resumes_and_replays():
    Path("project").mkdir()
    bot = write_bot("project/bots/mine.py", "return 1.5 * card.points")
    dr.read_deck("action-heavy").to_frame().to_csv("project/box.csv", index=False)
    story = str(
        dr.simulate([bot, "random"], 60, deck="project/box.csv", seed=1, out="project/results/run", plots=False).replay(
            3
        )
    )
    os.rename("project", "moved")
    assert str(dr.load("moved/results/run").replay(3)) == story
    unbroken = dr.simulate("greedy,random", 600, deck="action-heavy", seed=1)
    assert counts(dr.resume("moved/results/run", games=600, plots=False)) == counts(unbroken)


@pytest.mark.parametrize(
    "match",
    [
        {"bots": "greedy,random,underdog,leader-hunter,next-up,revenge,planner,expert", "backend": "python"},
        {"deck": deck_of("7:1 bolt stack", "7:1", "6:1", "8:1"), "rules": {"target": 3, "max_rolls": 10**6}},
    ],
    ids=["a long cycle", "long games"],
)
def test_a_slow_match_can_be_stopped_after_a_few_games(match, ctrl_c_after_a_chunk):
    assert 0 < stopped(seed=1, **match).games <= 20


def test_a_jobs_first_chunk_is_small_however_fast_the_last_job_was(monkeypatch):
    from dosrollos_sim.engine.pools import Threads

    plain, firsts = Threads.submit, {}

    def submit(self, work, first, count):
        firsts.setdefault(work.match.rules.target, count)
        return plain(self, work, first, count)

    monkeypatch.setattr(Threads, "submit", submit)
    dr.experiment({"games": 200_000, "grid": {"bots": "greedy", "rules": {"target": [1, 140]}}})
    assert firsts == {1: 1024, 140: 1024}


def test_a_checkpoint_and_a_report_say_how_many_games_were_played(ctrl_c_after_a_chunk):
    plain = Engine.run
    with pytest.raises(KeyboardInterrupt):
        dr.tournament("greedy,random,underdog", 2001, seed=1, out="run")
    stored = json.loads(Path("run/checkpoint.json").read_text())
    assert stored["games"] == sum(sum(tally["wins"][1]) for tally in stored["tallies"] if tally) > 0
    study = dr.resume("run", plots=False)
    assert Engine.run is not plain
    assert f"{study.games:,} games in all." in str(study)


@posix
@pytest.mark.parametrize("closed", ["stdout", "stderr"])
def test_a_closed_pipe_does_not_cost_the_files(closed):
    reader, writer = os.pipe()
    os.close(reader)
    words = ["simulate", "--games", "600", "--no-plots", "--out", "run", "--per-game", "games.csv"]
    assert (
        subprocess.run(
            [*COMMAND, *words], **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, closed: writer}
        ).returncode
        == 0
    )
    os.close(writer)
    assert dr.load("run").games == 600
    assert Path("games.csv").exists()


@posix
def test_ctrl_c_while_compiling_stops_the_run(monkeypatch):
    monkeypatch.setenv("DOSROLLOS_CACHE", "empty")
    run = start("simulate", "--games", "1e11", "--out", "run")
    assert "Compiling" in run.stderr.readline()
    run.send_signal(signal.SIGINT)
    assert "Traceback" not in run.communicate(timeout=120)[1]
    assert run.returncode == 130
    assert not Path("run").exists()


@posix
@pytest.mark.parametrize("where", ["import click", "import numpy", "a finalizer"])
def test_ctrl_c_during_start_up_or_inside_a_finalizer_stops_the_run_quietly(where):
    code = f"""
import signal, sys
class Dropped:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)
def hook(event, arguments, sent=[]):
    if event == "import" and arguments[0] == {"click" if where == "import click" else "numpy"!r} and not sent:
        sent.append(True)
        {"Dropped()" if where == "a finalizer" else "signal.raise_signal(signal.SIGINT)"}
sys.addaudithook(hook)
from dosrollos_sim.cli import simulate_main
simulate_main()
"""
    run = subprocess.run([sys.executable, "-c", code, "--games", "1e11"], capture_output=True, text=True, timeout=120)
    assert run.returncode == 130
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize("toml", ["held = " + "[" * 5000 + "]" * 5000, "roll = " + "9" * 5000], ids=["deep", "long"])
def test_toml_that_python_cannot_hold_is_refused(toml):
    Path("position.toml").write_text(toml)
    with pytest.raises(dr.InputError, match=r"position\.toml"):
        dr.read_position("position.toml")


def test_a_hint_is_quoted_for_the_systems_shell(monkeypatch):
    from dosrollos_sim.errors import command_line

    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line("resume", r"C:\my runs\a") == r'resume "C:\my runs\a"'


def test_a_checkpoint_that_cannot_be_written_is_warned_of_once(monkeypatch, caplog):
    monkeypatch.setattr("dosrollos_sim.runs.checkpoints.SECONDS", 0)
    monkeypatch.setattr(
        "dosrollos_sim.runs.checkpoints.write_atomically", mock.Mock(side_effect=OSError(28, "No space"))
    )
    assert dr.simulate(games=6000, out="run", plots=False).games == 6000
    assert ["checkpoint.json: No space" in message for message in caplog.messages] == [True]


def test_resuming_a_study_that_keeps_no_checkpoint_says_so(ctrl_c_after_a_chunk):
    Path("run").mkdir()
    with pytest.raises(KeyboardInterrupt):
        dr.tune("revenge", games=12, out="run")
    with pytest.raises(dr.InputError, match=r"Only balance, .* keep a checkpoint"):
        dr.resume("run")


def test_resume_takes_every_argument_of_what_it_can_continue():
    for study in (dr.simulate, dr.tournament, dr.experiment, dr.balance, dr.robustness, dr.solve):
        assert set(inspect.signature(study).parameters) - set(inspect.signature(dr.resume).parameters) == {"out"}


@pytest.mark.parametrize("depth", [60, 600, 100_000])
def test_deeply_nested_json_is_refused(depth):
    nest = "[" * depth + "]" * depth
    Path("result.json").write_text(
        (FORMAT_1 / "tune/result.json").read_text().replace('"settings": {', f'"settings": {{"x": {nest}, ')
    )
    Path("weights.json").write_text(f'{{"format_version": 1, "x": {nest}}}')
    for read in (dr.load, dr.load_bot):
        with pytest.raises(dr.InputError, match="damaged"):
            read(Path.cwd())


@posix
def test_a_compile_helper_ends_when_its_parent_does_even_in_the_middle_of_work():
    helper = subprocess.Popen([sys.executable, "-m", "dosrollos_sim.jit.helper"], stdin=subprocess.PIPE)
    helper.communicate(pickle.dumps(pickle.dumps(partial(time.sleep, 3600))), timeout=120)
    assert helper.returncode == 0


def test_compiling_needs_no_helper(monkeypatch):
    monkeypatch.setattr(sys, "executable", None)
    assert Helper().call(print) is None
