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
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine import pools
from dosrollos_sim.engine.backends import backend_named
from dosrollos_sim.engine.match import make_match
from dosrollos_sim.engine.runner import Compute
from dosrollos_sim.game.family import plausible_deck
from dosrollos_sim.kernel.luck.rolls import with_luck
from dosrollos_sim.kernel.watchers.flow import FLOW
from dosrollos_sim.kernel.watchers.watcher import UNWATCHED
from dosrollos_sim.reading.deck_files import read_game_of
from dosrollos_sim.studies.match.rows import GameRows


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
    """To machine code for an H100. Returns the PTX too."""
    from numba import cuda
    from numba.cuda.cudadrv.driver import _Linker

    from dosrollos_sim.engine.backends.cuda import compiler, gpu_kernel

    kernel, arguments = gpu_kernel.make_kernel(gather(bots), gpu_kernel.Build(watcher, house, capacity))
    # numba-cuda asks the driver which GPU there is, even when told what to compile for.
    device = mock.patch("numba.cuda.dispatcher.get_current_device", lambda: mock.Mock(compute_capability=(9, 0)))
    with compiler.compiling(), device:
        ptx, _ = cuda.compile(kernel, numba.void(*arguments), device=False, abi="numba", cc=(9, 0), output="ptx")
    linker = _Linker(cc=(9, 0), lto=False)
    linker.add_ptx(ptx.encode())
    return linker.complete().code, ptx


@extra
@pytest.mark.parametrize(
    ("bots", "watcher", "house", "capacity"),
    [(SHIPPED, UNWATCHED, False, 64), (["greedy"], with_luck(FLOW), True, 256)],
)
def test_the_kernel_compiles_and_links(bots, watcher, house, capacity):
    cubin, ptx = compile_and_link(bots, watcher, house, capacity)
    assert cubin.startswith(b"\x7fELF")
    assert ".entry" in ptx
    assert "vote.sync.ballot" in ptx
    assert (".shared .align 8" in ptx) == (capacity == 64)
    assert "mul.rn.f32" in ptx
    assert "mul.f32" not in ptx


@extra
def test_a_cards_effects_and_whole_numbers_from_math_compile_for_a_gpu():
    index = "math.floor(card.points / 9) + math.ceil(victim / 9) + math.trunc(table.me / 9)"
    bot = write_bot(
        "mine.py", f"return WAYS[{index}] + table.effects(card).shields", top="import math; WAYS = 1, 2, 4, 8"
    )
    assert compile_and_link([bot])[0].startswith(b"\x7fELF")


@extra
def test_a_numba_cuda_that_does_not_load_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "dosrollos_sim.engine.backends.cuda.device", None)
    with pytest.raises(InputError, match=r"numba-cuda does not load.*pip install"):
        backend_named.__wrapped__("cuda")


@extra
def test_a_table_that_is_too_large_for_a_gpu_is_named():
    from dosrollos_sim.engine.backends.cuda.compiler import gpu_fault

    bot = write_bot("big.py", "return ROOTS[table.rolls]", top="import numpy as np\nROOTS = np.arange(20_000) ** 0.5")
    with pytest.raises(Exception, match="constant data") as error:
        compile_and_link([bot])
    assert "64 KB" in gpu_fault(gather([bot])[0], error.value).what


@pytest.fixture
def pretend_gpu(monkeypatch):
    """Lets the real back end pick kernels for a device that runs 100 blocks at once, and notes each kernel's bots."""
    from dosrollos_sim.engine.backends.cuda import device

    kernels = []
    monkeypatch.setattr(device, "cuda", mock.Mock(get_current_device=lambda: mock.Mock(compute_capability=(9, 0))))
    monkeypatch.setattr(device, "blocks_that_fit", lambda kernel: 100)
    monkeypatch.setattr(device.Cuda, "_compile", lambda _, bots, build: kernels.append({bot.name for bot in bots}))
    return device.Cuda(), kernels


@extra
def test_a_network_stays_out_of_the_kernel_of_other_matches(pretend_gpu):
    gpu, kernels = pretend_gpu
    tables = [("master", "greedy"), ("greedy", "random"), ("expert", "random")]
    gpu.prepare([make_match(gather(bots), *read_game_of(None, None), 1) for bots in tables])
    assert kernels == [{"master", "greedy"}, {"greedy", "random", "expert"}]


@extra
def test_no_launch_but_the_last_has_too_few_deals_to_fill_a_slow_gpu(pretend_gpu, monkeypatch):
    gpu, launches = pretend_gpu[0], []

    def slow_launch(work, backend, first, count, stop):
        launches.append(count)
        return work.play("cpu", first, count, stop), 10.0

    monkeypatch.setattr(pools, "backend_named", lambda name: gpu)
    monkeypatch.setattr(pools, "timed_play", slow_launch)
    simulate("greedy", 60_000, seed=1, backend="cuda")
    assert sorted(launches)[1:] == [6400] * 9


def test_games_that_a_gpu_rounds_otherwise_are_not_blamed_on_the_bot():
    run, other = (simulate("greedy,random", 100, seed=seed) for seed in (1, 2))
    rows = GameRows(run._match, other._outcome.tally, Compute(), played_on="cuda")
    with pytest.raises(InputError, match="a GPU and a CPU can round"):
        rows.frame()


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
    assert re.search(words, fault.what)
    assert "mine.py, line 3" in fault.where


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
        assert "\n" not in str(error.value)
        assert "bot" not in str(error.value)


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
@pytest.mark.parametrize("cancel_luck", [False, True])
def test_the_simulator_gives_the_cpus_tallies(cancel_luck):
    words = ["--bots", "leader-hunter,random,random", "--games", 90, "--seed", 1, "--no-plots", "--format", "json"]
    run = simulated(*words, "--per-game", "games.csv", *["--cancel-luck"] * cancel_luck)
    assert run.returncode == 0
    on_cpu = simulate("leader-hunter,random,random", 90, seed=1, cancel_luck=cancel_luck)
    assert json.loads(run.stdout)["tallies"] == counts(on_cpu)


@extra
def test_the_simulator_reports_a_bots_error():
    bots = write_bot("bad.py", "return table.score[victim + (table.rolls > 100)]") + ",greedy"
    with pytest.raises(BotError) as on_cpu:
        simulate(bots, 200, seed=1)
    assert str(on_cpu.value).partition("Replay it")[0] in simulated("--bots", bots, "--games", 200, "--seed", 1).stderr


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
@pytest.mark.parametrize("bot", ["master", "champion"])
def test_a_network_on_a_gpu_differs_from_the_cpu_in_last_bits_at_most(bot):
    on_gpu, on_cpu = (simulate([bot, "greedy"], 1e6, seed=1, backend=backend).win_rates for backend in ("cuda", "cpu"))
    assert (on_gpu["wins"] - on_cpu["wins"]).abs().max() <= 20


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
