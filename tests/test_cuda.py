import itertools
import json
import os
import random
import subprocess
import sys
from importlib.util import find_spec
from unittest import mock

import numba
import pytest
from helpers import SHIPPED, counts, dosrollos, write_bot

from dosrollos_sim import BotError, InputError, balance, simulate, tournament
from dosrollos_sim.bots.finding import gather
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.match import FLOW, PLAIN
from dosrollos_sim.game.family import plausible_deck


def has_gpu():
    try:
        return bool(backend_named("cuda"))
    except InputError:
        return False


extra = pytest.mark.skipif(find_spec("numba_cuda") is None, reason="needs the extra 'cuda'")
hardware = pytest.mark.skipif(not has_gpu(), reason="needs an NVIDIA GPU")
SIMULATOR = {"NUMBA_ENABLE_CUDASIM": "1"}


@extra
@pytest.mark.parametrize(("bots", "variant", "capacity"), [(SHIPPED, PLAIN, 64), (["greedy"], FLOW, 256)])
def test_the_kernel_compiles_to_ptx(bots, variant, capacity):
    from numba import cuda

    from dosrollos_sim.engine.cuda import compiling, make_kernel

    kernel, arguments = make_kernel(gather(bots), variant, capacity)
    # numba-cuda asks the driver which GPU there is, even when told what to compile for.
    device = mock.patch("numba.cuda.dispatcher.get_current_device", lambda: mock.Mock(compute_capability=(9, 0)))
    with compiling(), device:
        ptx, _ = cuda.compile_ptx(kernel, numba.void(*arguments), cc=(9, 0))
    assert ".entry" in ptx and "vote.sync.ballot" in ptx and (".shared" in ptx) == (capacity == 64)


@extra
def test_a_warp_elects_a_stage_that_a_lane_waits_for(monkeypatch):
    """The simulator has no warps, so the vote is acted out here. Any other outcome would hang a GPU or drop games."""
    from dosrollos_sim.engine import cuda as device

    rng, stages = random.Random(1), [*device._URGENCY, device._DONE]
    for some in (mix for size in (1, 2, 3, 7) for mix in itertools.combinations(stages, size)):
        lanes = rng.choices(some, k=32)
        ballots = [sum((stage == candidate) << n for n, stage in enumerate(lanes)) for candidate in range(device._DONE)]
        monkeypatch.setattr(device, "cuda", mock.Mock(ballot_sync=mock.Mock(side_effect=ballots), popc=int.bit_count))
        assert device._elect(lanes[0]) in (set(lanes) - {device._DONE} or {device._DONE})


@extra
def test_the_simulator_gives_the_cpus_tallies():
    words = ["--bots", "leader-hunter,random,random", "--games", 90, "--seed", 1, "--no-plots", "--format", "json"]
    run = dosrollos("simulate", "--backend", "cuda", *words, "--per-game", "games.csv", env=SIMULATOR)
    assert run.returncode == 0
    assert json.loads(run.stdout)["tallies"] == counts(simulate("leader-hunter,random,random", 90, seed=1))


@extra
def test_the_simulator_reports_a_bots_error():
    bots = write_bot("bad.py", "return table.score[victim + (table.rolls > 100)]") + ",greedy"
    with pytest.raises(BotError) as on_cpu:
        simulate(bots, 200, seed=1)
    assert (
        str(on_cpu.value)
        in dosrollos("simulate", "--backend", "cuda", "--bots", bots, "--games", 200, "--seed", 1, env=SIMULATOR).stderr
    )


@pytest.mark.parametrize("hidden", ["the GPU", "the extra"])
def test_one_line_says_what_is_missing(hidden):
    hide = "import sys; sys.modules['numba_cuda'] = None; " * (hidden == "the extra")
    code = hide + "import dosrollos_sim.cli as cli; cli.simulate_main()"
    env = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    run = subprocess.run([sys.executable, "-c", code, "--backend", "cuda"], capture_output=True, text=True, env=env)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)
    assert ("no NVIDIA GPU" if hidden == "the GPU" and find_spec("numba_cuda") else "extra 'cuda'") in run.stderr


@hardware
@pytest.mark.parametrize("deck", [None, plausible_deck(0, 3)[0]], ids=["small", "large"])
def test_a_gpu_gives_the_cpus_tallies(deck):
    arguments = {"bots": "leader-hunter,random,underdog", "games": 3e6, "deck": deck, "seed": 1}
    on_gpu = simulate(backend="cuda", **arguments)
    assert counts(on_gpu) == counts(simulate(**arguments))
    assert on_gpu.per_game(backend="cuda").equals(on_gpu.per_game())


@hardware
def test_studies_on_a_gpu_equal_the_cpus():
    for study, arguments in [(tournament, {"bots": "leader-hunter,random,underdog"}), (balance, {"players": 3})]:
        on_gpu, on_cpu = (study(games=30_000, seed=1, backend=backend, **arguments) for backend in ("cuda", "cpu"))
        assert str(on_gpu) == str(on_cpu)


@hardware
@pytest.mark.parametrize(
    "steal",
    [
        "table.score[victim + (table.rolls > 300)]",
        "1 / (table.rolls - 300)",
        "float(math.nan if table.rolls > 300 else 0)",
    ],
)
def test_a_bots_error_on_a_gpu_is_the_cpus(steal):
    bots, errors = [write_bot("bad.py", f"return {steal}", top="import math"), "greedy"], []
    for backend in ("cuda", "cpu"):
        with pytest.raises(BotError) as error:
            simulate(bots, 1e7, seed=1, backend=backend)
        errors.append(str(error.value))
    assert errors[0] == errors[1]
