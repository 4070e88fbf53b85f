import errno
import inspect
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import click
import numpy as np
import pytest
from click.testing import CliRunner
from helpers import ROOT, SHIPPED, counts, dosrollos, has_progress, start, wait_until, write_bot
from matplotlib import pyplot

import dosrollos_sim as dr
from dosrollos_sim import ask, load, simulate
from dosrollos_sim.cli import commands, shell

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
    } | {"gaps.csv"}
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
    assert len(list(Path("results").iterdir())) == 2
    assert not list(Path().rglob("*.png"))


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
        ("simulate --resume nowhere", "there is no run in nowhere"),
        ("simulate --gmaes 5", "--games"),
        ("tournament --bots greedy", "at least two"),
        ("replay", "name a run's folder"),
        ("simulate --rule head_start=0,100", "less than the target"),
        ("simulate --rule row_size=5", "from 2 to 4"),
        ("simulate --until-decided --bots greedy,random,expert", "two different bots"),
        ("simulate --bots .", "has no weights.json"),
        ("balance --targets 7=50", "who do not play"),
        ("balance --pace 0", "seconds that a roll takes"),
        ("design", "at least one goal"),
        ("design --goal missed_rolls=70:78", "is a fraction"),
        ("design --goal minutes=12:10", "LOW:HIGH"),
        ("design --goal minuets=1:2", "did you mean 'minutes'"),
        ("odds", "give --scores"),
        ("odds --scores 1,50", "no cards of stand-in were found"),
    ],
)
def test_a_bad_option_gets_one_line_and_status_2(words, expected, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["dosrollos", *words.split()])
    assert shell.status_of(commands.dosrollos) == 2
    out, error = capsys.readouterr()
    assert not out
    assert len(error.splitlines()) == 1
    assert expected in error
    assert not list(Path().rglob("*.*"))


def test_a_taken_or_unwritable_folder_is_found_before_play():
    simulate(games=6, out="run", plots=False)
    before = Path("run/result.json").read_bytes()
    for out, words in [("run", "will not be overwritten"), ("run/result.json/below", "cannot write")]:
        run = dosrollos("simulate", "--games", "1e12", "--out", out)
        assert run.returncode == 2
        assert words in run.stderr
    assert Path("run/result.json").read_bytes() == before


def test_a_full_disk_leaves_no_half_file_and_still_prints(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    run = CliRunner().invoke(commands.dosrollos, ["simulate", "--games", "600", "--out", "run"])
    assert run.exit_code == 1
    assert "leader-hunter" in run.stdout
    assert "No space left" in run.stderr
    assert not list(Path().rglob("*.*"))


def test_the_table_is_printed_once_and_before_any_plot_is_drawn():
    code = "from dosrollos_sim.report.reports import Report; from dosrollos_sim import cli; "
    code += "Report.pictures = lambda self: print('drawing') or {}; cli.simulate_main()"
    output = subprocess.check_output([sys.executable, "-c", code, "--games", "6"], text=True)
    assert output.count("Win rate per seat held") == 1
    assert output.index("Win rate per seat held") < output.index("drawing")


def test_help_imports_nothing_heavy():
    code = "import sys, dosrollos_sim.cli.commands as c; c.simulate(['-h'], standalone_mode=False)"
    code += "; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "--games" in modules
    assert not {"numba", "numpy", "pandas", "matplotlib"} & {*modules}


def test_bots_lists_the_shipped_and_the_users():
    write_bot("strategies/my_bot.py", top='"""Mine."""')
    Path("strategies/aid.py").write_text("K = 1")
    lines = dosrollos("bots").stdout.splitlines()
    assert [line.split()[0] for line in lines] == sorted([*SHIPPED, "my-bot"])


def test_every_command_and_flag_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text()
    for name, command in commands.dosrollos.commands.items():
        flags = [option.opts[0] for option in command.params if isinstance(option, click.Option)]
        assert [word for word in [f"dosrollos {name}", *flags] if not re.search(rf"{word}(?![\w-])", manual)] == []


@posix
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_stopped_run_resumes_to_the_tallies_of_an_unbroken_one(how):
    run = start("simulate", "--games", "1e11", "--seed", 1, "--threads", 1, "--out", "run", "--no-plots")
    wait_until(lambda: has_progress("run"))
    assert "another run is writing" in dosrollos("simulate", "--resume", "run").stderr
    run.send_signal(getattr(signal, how))
    out, _ = run.communicate()
    if how != "SIGKILL":
        assert run.returncode == 128 + getattr(signal, how)
        assert "PARTIAL" in out
        assert load("run").partial
        assert not list(Path("run").glob(".*"))
    stored = json.loads(Path("run", "checkpoint.json" if how == "SIGKILL" else "result.json").read_text())
    games = sum(stored["tallies"][0]["wins"][1]) + 60_000
    assert dosrollos("simulate", "--resume", "run", "--games", games).returncode == 0
    assert counts(load("run")) == counts(simulate(games=games, seed=1))


@posix
@pytest.mark.parametrize("backend", ["cpu", "python"])
def test_a_bot_that_loops_for_ever_is_named_and_ctrl_c_ends_it(backend):
    bot = write_bot("stuck.py", "while table.rolls > 230:\n    pass\nreturn 0")
    run = start("simulate", "--bots", f"{bot},greedy", "--seed", 1, "--backend", backend, "--out", "run")
    assert next(line for line in run.stderr if "Compiling" not in line).startswith(
        "Bot stuck has spent over 4 seconds on one choice"
    )
    run.send_signal(signal.SIGINT)
    assert "Traceback" not in run.communicate(timeout=120)[1]
    assert run.returncode == 130


def test_from_a_replay_to_advice():
    dosrollos("simulate", "--games", 600, "--seed", 1, "--out", "run", "--no-plots", "--per-game", "run/games.csv")
    story = dosrollos("replay", "run", 5, "--export", 2, "position.toml")
    assert "Choice 2:" in story.stdout
    assert Path("run/game-5.png").exists()
    assert Path("run/games.csv").exists()
    advice = dosrollos("advise", "position.toml", "--rollouts", 1000)
    moves = ask("greedy", "position.toml")["words"]
    assert "played by expert" in advice.stdout
    assert any(move in advice.stdout.splitlines()[1] for move in moves)
    assert "from 1 to 600" in dosrollos("replay", "run", 601).stderr


def in_process(*words):
    run = CliRunner().invoke(commands.dosrollos, list(map(str, words)), catch_exceptions=False)
    assert run.exit_code == 0, run.output
    return run.stdout


QUICK = "--seed 1 --no-plots --rule target=30"
EVERY_COMMAND = {
    "simulate --bots greedy --bots random --games 600 --until-decided 5 --out run "
    + QUICK: "filled by repeating the names: greedy, random",
    "replay run 2 --no-plots": "From each seat's first chance to win to its result",
    "per-game run games.csv": "",
    "events run events.csv --games 5": "",
    "decisions run options.csv --games 5": "",
    "resume run --games 1200 --no-plots": "1,200 games",
    "bots": "master",
    "deck action-heavy": "64 cards",
    "ask greedy position.toml --deck face-value": "steal an 11 worth 11 from Luis      11           100.00%",
    "compare greedy underdog --games 10 --seed 1": "Example 1",
    "tournament --bots greedy,random --games 600 --players 3 --players 4 --targets 3=20 "
    + QUICK: "Target: 20 with 3 players",
    f"run {ROOT / 'experiments/target.toml'} --games 100 --no-plots": "The effect of the target",
    "balance --other-rule target=40 --players 3 --games 500 --pace 6 " + QUICK: "a game takes more minutes",
    "design --goal mean_rolls=:18 --change target --games 500 " + QUICK: "Play with the rule target=",
    "robustness --decks 30 --games 60 " + QUICK: "On the generated decks",
    "advise position.toml --bots greedy --rollouts 100": "Advice for Me",
    "odds position.toml --bots greedy --rollouts 100": "Chances to win",
    "solve --games 200 " + QUICK: "Alone among expert",
    "tune revenge --param grudge=0:30 --games 100 --generations 2 " + QUICK: "The tuned bot: revenge",
    "regret random --games 30 --rollouts 20 " + QUICK: "The regret of random",
    "review game.txt": "The game is not over",
    "play --help": "--phone",  # test_server.py starts it
}


def test_every_command_runs_and_leaves_no_figure_open():
    Path("position.toml").write_text(
        'players = ["Me", "Ana", "Luis"]\nroller = "Me"\nwon = ["7 bolt"]\nrow = [4, 12, "9 bolt"]\n'
        'held = [[5, 8, "7 bolt"], [10, "6 hand", 3], [11, 9, 4]]'
    )
    Path("game.txt").write_text("players: Ana, Luis\nup 7, 8, 9\nAna wins 7\nup 5")
    assert {line.split()[0] for line in EVERY_COMMAND} == set(commands.dosrollos.commands)
    for line, expected in EVERY_COMMAND.items():
        assert expected in in_process(*line.split()), line
    assert len(Path("games.csv").read_text().splitlines()) == 601
    assert Path("options.csv").stat().st_size
    assert Path("events.csv").read_text().startswith("game,deal,roll,seat,bot,event,")
    in_process("replay", "run", 2)
    assert Path("run/game-2.png").exists()
    assert not pyplot.get_fignums()


def test_the_hint_after_a_solve_plays_the_game_that_was_solved():
    words = "solve --games 64 --players 3 --deck face-value --rule head_start=0,1,2 --out mine " + QUICK
    hint = CliRunner().invoke(commands.dosrollos, words.split()).stderr.partition("Play it with: ")[2]
    played = in_process(*shlex.split(hint), "--games", 60, "--no-plots")
    assert "3 seats" in played
    assert "mine, champion;" in played
    assert "Deck: face-value" in played
    assert "was solved for" not in played


@pytest.mark.parametrize(
    "name", [name for name in commands.dosrollos.commands if name in dr.__all__ and name != "resume"]
)
def test_the_help_shows_the_defaults_of_the_function(name):
    command = commands.dosrollos.commands[name]
    shown = CliRunner().invoke(command, ["--help"], terminal_width=400, max_content_width=400).stdout
    assert "Options" in shown
    assert "{" not in shown
    for flag in command.params:
        argument = inspect.signature(getattr(dr, name)).parameters.get(flag.name)
        if argument and argument.default and argument.default is not argument.empty and flag.opts[0].startswith("-"):
            line = re.search(rf"\n  {flag.opts[0]} (.|\n   )*", shown)[0]
            expected = "".join(map(str, np.ravel(argument.default))).replace(",", "").removesuffix(".0")
            assert re.search(r"\[default: (.*)\]", line)[1].replace(",", "") == expected.replace("True", "on")
