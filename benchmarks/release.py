"""Asks the same default studies of two versions of the package, each in a warm process of its own.

Run as a script, this is that process: it reads a study's name on each line, and answers with what the study cost.
"""

import io
import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
VERSION_0_2 = "641a890"
BOTS_OF_0_2 = "random,greedy,leader-hunter,underdog,next-up,revenge,planner,rule-of-thumb,expert,master"


def unpack(commit: str, folder: Path) -> bool:
    """Returns whether this clone has that commit."""
    try:
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return False
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder)
    (folder / "strategies").rename(folder / "dosrollos_sim" / "strategies")  # as it is installed
    return True


@contextmanager
def cost_in(package: Path, tiny: bool) -> Iterator[Callable[[str], float]]:
    """Gives a function that returns a study's seconds, scaled to intervals of ±0.1 percentage points."""
    command = [sys.executable, __file__, *["--tiny"] * tiny]
    environment = os.environ | {"PYTHONPATH": str(package)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True) as child:

        def cost(study: str) -> float:
            assert child.stdin and child.stdout
            print(study, file=child.stdin, flush=True)
            return float(child.stdout.readline())

        yield cost


def _cost(study: str, tiny: bool) -> float:
    import dosrollos_sim as dr

    options: dict[str, Any] = {"seed": 1, "progress": False}
    run: Callable[..., Any]
    small: dict[str, Any]
    if study == "advice":
        position = dr.replay(5, bots="greedy,leader-hunter", seed=1).position(1)
        run, small = partial(dr.advise, position, **options), {"rollouts": 300}
    else:
        bots = "greedy,random" if tiny else BOTS_OF_0_2 if study == "same bots" else None
        run, small = partial(dr.tournament, bots, **options), {"games": 300}
    run(**small)  # so that nothing is left to compile
    began = time.perf_counter()
    result: Any = run(**small) if tiny else run()
    table, column = (result.choices[1:2], "gap") if study == "advice" else (result.ranking, "edge")
    seconds, half_widths = time.perf_counter() - began, (table[f"{column}_high"] - table[f"{column}_low"]) / 2
    return seconds * ((half_widths / 0.001) ** 2).mean()


if __name__ == "__main__":
    for line in sys.stdin:
        print(_cost(line.strip(), "--tiny" in sys.argv), flush=True)
