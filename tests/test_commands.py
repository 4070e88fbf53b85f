import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from helpers import ROOT, SHIPPED, counts, dosrollos, has_progress, start, wait_until, write_bot

from dosrollos_sim import cli, load, simulate

posix = pytest.mark.skipif(os.name != "posix", reason="sends signals")


def test_the_main_job():
    run = dosrollos("simulate", "--games", "1e6", "--bots", "greedy,leader-hunter")
    (folder,) = Path("results").iterdir()
    stored = json.loads((folder / "result.json").read_text())
    assert run.returncode == 0
    assert all(
        words in run.stdout for words in ("1,000,002 games", "stand-in", f"Seed: {stored['seed']}", "greedy is ahead")
    )
    assert {path.name for path in folder.iterdir()} == {"result.json"} | {
        f"{name}.{kind}" for name in ("win_rates", "seats", "lengths") for kind in ("csv", "png")
    }
    assert {
        "format_version",
        "games",
        "unfinished",
        "mean_rolls",
        "play_seconds",
        "deck",
        "rules",
        "versions",
    } <= stored.keys()
    assert {"name", "seats", "wins", "win_rate", "ci_low", "ci_high", "source_hash"} == stored["bots"][0].keys()
    assert sum(seat["wins"] for seat in stored["seats"]) == 1_000_002


def test_json_and_csv_have_standard_output_to_themselves():
    bot = write_bot("chatty.py", "print('hello')\nreturn 0")
    words = ["simulate", "--bots", f"{bot},greedy", "--games", 6, "--backend", "python", "--no-plots", "--format"]
    assert json.loads(dosrollos(*words, "json").stdout)["games"] == 6
    assert [line.split(",")[0] for line in dosrollos(*words, "csv").stdout.splitlines()] == ["name", "chatty", "greedy"]
    assert len(list(Path("results").iterdir())) == 2 and not list(Path().rglob("*.png"))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        *(
            (f"simulate --games {games}", "games must be a whole number")
            for games in ("0", "nan", "1e30", "-5", "1.5", "1,5")
        ),
        ("simulate --players 9", "from 2 to 8"),
        ("simulate --bots gredy", "did you mean 'greedy'"),
        ("simulate --bots greedy,,random", "name is empty"),
        ("simulate --bots greedy,random,underdog --players 2", "do not fit"),
        ("simulate --bots revenge:grudge=inf", "finite number"),
        ("simulate --rule targt=5", "did you mean 'target'"),
        ("simulate --rule target", "NAME=VALUE"),
        ("simulate --rule swept_cards_act=maybe", "true or false"),
        ("simulate --seed -1", "seed must be"),
        ("simulate --threads 0", "threads must be"),
        ("simulate --precision 0", "above 0"),
        ("simulate --seating round", "unknown seating"),
        ("simulate --format xml", "not one of"),
        ("simulate --deck nowhere.csv", "no deck file"),
        ("simulate --per-game games.txt", ".csv or a .parquet"),
        ("simulate --resume nowhere", "cannot read"),
        ("simulate --gmaes 5", "--games"),
        ("tournament --bots greedy", "at least two"),
        ("replay", "name a run's folder"),
    ],
)
def test_a_bad_option_gets_one_line_and_status_2(words, expected, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["dosrollos", *words.split()])
    assert cli.shell.status_of(cli.dosrollos) == 2
    out, error = capsys.readouterr()
    assert not out and len(error.splitlines()) == 1 and expected in error
    assert not list(Path().rglob("*.*"))


def test_a_taken_or_unwritable_folder_is_found_before_play():
    simulate(games=6, out="run", plots=False)
    before = Path("run/result.json").read_bytes()
    for out, words in [("run", "will not be overwritten"), ("run/result.json/below", "cannot write")]:
        run = dosrollos("simulate", "--games", "1e12", "--out", out)
        assert run.returncode == 2 and words in run.stderr
    assert Path("run/result.json").read_bytes() == before


def test_a_full_disk_leaves_no_half_file_and_still_prints(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    run = CliRunner().invoke(cli.dosrollos, ["simulate", "--games", "600", "--out", "run"])
    assert run.exit_code == 1 and "leader-hunter" in run.stdout and "No space left" in run.stderr
    assert not list(Path().rglob("*.*"))


def test_help_imports_nothing_heavy():
    code = "import sys, dosrollos_sim.cli as c; c.games.simulate(['-h'], standalone_mode=False)"
    code += "; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "--games" in modules and not {"numba", "numpy", "pandas", "matplotlib"} & {*modules}


def test_bots_lists_the_shipped_and_the_users():
    write_bot("strategies/my_bot.py", top='"""Mine."""')
    Path("strategies/aid.py").write_text("K = 1")
    lines = dosrollos("bots").stdout.splitlines()
    assert [line.split()[0] for line in lines] == sorted([*SHIPPED, "my-bot"])


def test_every_command_and_flag_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text()
    for name, command in cli.dosrollos.commands.items():
        flags = [option.opts[0] for option in command.params if isinstance(option, click.Option)]
        assert [word for word in [f"dosrollos {name}", *flags] if word not in manual] == []


@posix
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_resumes_to_the_tallies_of_an_unbroken_one(how):
    run = start("simulate", "--games", "1e11", "--seed", 1, "--threads", 1, "--out", "run", "--no-plots")
    wait_until(lambda: has_progress("run"))
    assert "another run is writing" in dosrollos("simulate", "--resume", "run").stderr
    run.send_signal(getattr(signal, how))
    out, _ = run.communicate()
    if how == "SIGINT":
        assert run.returncode == 130 and "PARTIAL" in out and load("run").partial
    stored = json.loads(Path("run", "result.json" if how == "SIGINT" else "checkpoint.json").read_text())
    games = sum(stored["tallies"][0]["wins"][1]) + 60_000
    assert dosrollos("simulate", "--resume", "run", "--games", games).returncode == 0
    assert counts(load("run")) == counts(simulate(games=games, seed=1))


@posix
@pytest.mark.parametrize("backend", ["cpu", "python"])
def test_ctrl_c_ends_a_bot_that_loops_for_ever(backend):
    bot = write_bot("stuck.py", "while table.rolls > 230:\n    pass\nreturn 0")
    simulate([bot, "greedy"], 1, seating="fixed", seed=1, backend=backend)
    run = start("simulate", "--bots", f"{bot},greedy", "--seed", 1, "--backend", backend, "--out", "run")
    wait_until(Path("run/checkpoint.json").exists)
    with pytest.raises(subprocess.TimeoutExpired):
        run.wait(2)
    run.send_signal(signal.SIGINT)
    assert "Traceback" not in run.communicate(timeout=120)[1] and run.returncode == 130


def test_from_a_replay_to_advice():
    dosrollos("simulate", "--games", 600, "--seed", 1, "--out", "run", "--no-plots", "--per-game", "run/games.csv")
    story = dosrollos("replay", "run", 5, "--export", 2, "position.toml")
    assert "Choice 2:" in story.stdout and Path("run/game-5.png").exists() and Path("run/games.csv").exists()
    advice = dosrollos("advise", "position.toml", "--rollouts", 1000)
    assert "played by expert" in advice.stdout and "best" in advice.stdout
    assert "from 1 to 600" in dosrollos("replay", "run", 601).stderr
