"""Every part of the benchmark runs. Its figures are not looked at."""

import runpy
import shutil
import sys

import pytest
from click.testing import CliRunner
from helpers import ROOT

sys.path.append(str(ROOT / "benchmarks"))  # as when it is run as a script
BENCHMARK = runpy.run_path(ROOT / "benchmarks/run.py")


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler for the baseline")
@pytest.mark.parametrize("part", BENCHMARK["PARTS"])
def test_a_part_runs_at_a_tiny_size(part):
    run = CliRunner().invoke(BENCHMARK["main"], ["--tiny", part], catch_exceptions=False)
    lines = run.stdout.splitlines()[1:]
    assert run.exit_code == 0
    assert lines
    assert all("×" in line or "not measured" in line for line in lines)
