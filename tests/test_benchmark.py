"""Every part of the benchmark runs, and each ratio is that of its two figures. Their sizes are not judged."""

import json
import math
import re
import runpy
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from helpers import ROOT

import dosrollos_sim as dr

sys.path.append(str(ROOT / "benchmarks"))  # as when it is run as a script
BENCHMARK = runpy.run_path(ROOT / "benchmarks/run.py")
pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler for the baseline")


@pytest.mark.parametrize("part", BENCHMARK["PARTS"])
def test_a_part_runs_at_a_tiny_size(part):
    run = CliRunner().invoke(BENCHMARK["main"], ["--tiny", part], catch_exceptions=False)
    lines = run.stdout.splitlines()[1:]
    assert run.exit_code == 0
    assert lines
    for line in (line for line in lines if "not measured" not in line):
        ratio, *figures = map(float, re.search(r"(\S+)×.*?; (\S+) (?:s, and|against) (\S+)", line).groups())
        assert all(0 < figure < math.inf for figure in figures), line
        if " against " in line.partition("×")[2]:
            assert ratio == pytest.approx(figures[0] / figures[1], rel=0.015, abs=0.006), line


def test_the_baseline_plays_the_game_that_it_is_compared_with():
    BENCHMARK["baseline"](dr.read_deck(), 4, 2000)
    theirs = json.loads(subprocess.check_output(["./plain", "deck.csv", "100000", "1", *BENCHMARK["BOTS"] * 2]))
    ours = dr.simulate(BENCHMARK["BOTS"], 100_000, seating="fixed", seed=1)
    assert theirs["rolls"] / theirs["games"] == pytest.approx(ours.mean_rolls, rel=0.005)
