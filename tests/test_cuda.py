import itertools
import json
import os
import random
import re
import subprocess
import sys
from importlib.util import find_spec
from unittest import mock

import numba
import pytest
from helpers import ROOT, SHIPPED, counts, write_bot

from dosrollos_sim import BotError, DosRollosError, InputError, balance, simulate, tournament
from dosrollos_sim.bots.finding import gather
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.game.family import plausible_deck
from dosrollos_sim.kernel.watchers.flow import FLOW
from dosrollos_sim.kernel.watchers.watcher import UNWATCHED


def has_gpu():
    try:
        return bool(backend_named("cuda"))
    except InputError:
        return False


extra = pytest.mark.skipif(find_spec("numba_cuda") is None, reason="needs the extra 'cuda'")
hardware = pytest.mark.skipif(not has_gpu(), reason="needs an NVIDIA GPU")


def simulated(*words):
    command = [sys.executable, ROOT / "tests/cuda_simulator.py", "simulate", "--backend", "cuda", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"})


def compile_and_link(bots, watcher=UNWATCHED, house=False, capacity=64):
    """To machine code for an H100, with the link-time optimisation that `cuda.jit` uses. Returns the PTX too."""
    from numba import cuda
    from numba.cuda.cudadrv.driver import _Linker

    from dosrollos_sim.engine.backends.cuda import compiler, gpu_kernel

    kernel, arguments = gpu_kernel.make_kernel(gather(bots), gpu_kernel.Build(watcher, house, capacity))
    # numba-cuda asks the driver which GPU there is, even when told what to compile for.
    device = mock.patch("numba.cuda.dispatcher.get_current_device", lambda: mock.Mock(compute_capability=(9, 0)))
    with compiler.compiling(), device:
        code, _ = cuda.compile(kernel, numba.void(*arguments), device=False, abi="numba", cc=(9, 0), output="ltoir")
    linkers = [_Linker(cc=(9, 0), lto=True, additional_flags=flags) for flags in (None, ["-ptx"])]
    for linker in linkers:
        linker.add_ltoir(code)
    return linkers[0].complete().code, linkers[1].get_linked_ptx().decode()


@extra
@pytest.mark.parametrize(
    ("bots", "watcher", "house", "capacity"), [(SHIPPED, UNWATCHED, False, 64), (["greedy"], FLOW, True, 256)]
)
def test_the_kernel_compiles_and_links(bots, watcher, house, capacity):
    cubin, ptx = compile_and_link(bots, watcher, house, capacity)
    assert cubin.startswith(b"\x7fELF") and ".entry" in ptx and "vote.sync.ballot" in ptx
    assert (".shared .align 8" in ptx) == (capacity == 64)


@extra
@pytest.mark.parametrize(
    ("steal", "words"),
    [("np.exp(card.points)", "write math.exp"), ("table.score.max()", r"write max\(x for x in array\)")],
)
def test_a_bot_is_told_what_a_gpu_lacks(steal, words):
    from dosrollos_sim.engine.backends.cuda.compiler import gpu_fault

    bot = write_bot("mine.py", f"return {steal}", top="import numpy as np")
    with pytest.raises(Exception, match=r"exp|max|amax") as error:
        compile_and_link([bot])
    fault = gpu_fault(gather([bot])[0], error.value)
    assert re.search(words, fault.what) and "mine.py, line 3" in fault.where


@extra
def test_an_old_gpu_and_a_failing_driver_get_one_line_that_blames_no_bot(monkeypatch):
    from numba.cuda.cudadrv.driver import CudaAPIError

    from dosrollos_sim.engine.backends.cuda import device

    for found, words in [
        ({"return_value": mock.Mock(compute_capability=(6, 1))}, "too old: it has compute capability 6.1"),
        ({"side_effect": CudaAPIError(702, "CUDA_ERROR_LAUNCH_TIMEOUT")}, "the system reset the GPU"),
        ({"side_effect": CudaAPIError(999, "CUDA_ERROR_UNKNOWN\nmore")}, "driver failed .*CUDA_ERROR_UNKNOWN"),
    ]:
        monkeypatch.setattr(device, "cuda", mock.Mock(get_current_device=mock.Mock(**found)))
        with pytest.raises(DosRollosError, match=words) as error:
            device.Cuda()
        assert "\n" not in str(error.value) and "bot" not in str(error.value)


@extra
def test_a_warp_elects_a_stage_that_a_lane_waits_for(monkeypatch):
    """The simulator has no warps, so the vote is acted out here. Any other outcome would hang a GPU or drop games."""
    from dosrollos_sim.engine.backends.cuda import gpu_kernel as device

    rng, stages = random.Random(1), [*device._URGENCY, device._DONE]
    for some in (mix for size in (1, 2, 3, 7) for mix in itertools.combinations(stages, size)):
        lanes = rng.choices(some, k=32)
        ballots = [sum((stage == candidate) << n for n, stage in enumerate(lanes)) for candidate in range(device._DONE)]
        monkeypatch.setattr(device, "cuda", mock.Mock(ballot_sync=mock.Mock(side_effect=ballots), popc=int.bit_count))
        assert device._elect(lanes[0]) in (set(lanes) - {device._DONE} or {device._DONE})


@extra
def test_the_simulator_gives_the_cpus_tallies():
    words = ["--bots", "leader-hunter,random,random", "--games", 90, "--seed", 1, "--no-plots", "--format", "json"]
    run = simulated(*words, "--per-game", "games.csv")
    assert run.returncode == 0
    assert json.loads(run.stdout)["tallies"] == counts(simulate("leader-hunter,random,random", 90, seed=1))


@extra
def test_the_simulator_reports_a_bots_error():
    bots = write_bot("bad.py", "return table.score[victim + (table.rolls > 100)]") + ",greedy"
    with pytest.raises(BotError) as on_cpu:
        simulate(bots, 200, seed=1)
    assert str(on_cpu.value) in simulated("--bots", bots, "--games", 200, "--seed", 1).stderr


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
