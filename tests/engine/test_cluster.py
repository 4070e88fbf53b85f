"""With a real scheduler and real workers, each a process of its own on the loopback address."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import counts, dosrollos, wait_until, write_bot

import dosrollos_sim
from dosrollos_sim import Bot, BotError, DosRollosError, InputError, simulate, tournament
from dosrollos_sim.engine.cluster import Cluster

distributed = pytest.importorskip("distributed")


class Processes:
    def __init__(self, folder):
        self.folder, self.running = folder, []
        file = folder / "scheduler.json"
        self.launch("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def launch(self, role, *words, cwd=None):
        command = [
            sys.executable,
            "-m",
            "dask",
            role,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        self.running.append(subprocess.Popen([*command, *words], cwd=cwd or self.folder, stderr=subprocess.DEVNULL))
        return self.running[-1]

    def add_worker(self, cwd=None):
        before = set(self.client.nthreads())
        worker = self.launch("worker", self.address, "--nthreads", "1", "--no-nanny", cwd=cwd)
        wait_until(lambda: set(self.client.nthreads()) - before)
        return worker


@pytest.fixture
def cluster(tmp_path_factory):
    processes = Processes(tmp_path_factory.mktemp("cluster"))
    yield processes
    processes.client.close()
    for process in processes.running:
        process.kill()
        process.wait()


def test_bots_reach_workers_that_lack_their_files(cluster):
    cluster.add_worker()
    Path("aid.py").write_text("def worth(card):\n    return card.points - card.bolt\n")
    cell = {}
    exec("K = 3\ndef helper(x): return x % K\ndef steal(table, victim, card): return helper(card.points)", cell)
    bots = [
        write_bot("mine.py", "return aid.worth(card)", top="import aid"),
        Bot("cell", steal=cell["steal"], explode=lambda t, v: v),
        "expert",
    ]
    assert counts(simulate(bots, 1e5, seed=1, scheduler=cluster.client)) == counts(simulate(bots, 1e5, seed=1))
    assert counts(simulate(bots, 30, seed=1, scheduler=cluster.address, backend="python")) == counts(
        simulate(bots, 30, seed=1)
    )
    assert str(tournament(bots, 6000, seed=1, scheduler=cluster.address)) == str(tournament(bots, 6000, seed=1))
    joined = dosrollos_sim.load_bot("mine.py") + bots[1]
    gains = (
        dosrollos_sim.compare(joined, "greedy", against="greedy", games=4000, seed=1, scheduler=where).gains
        for where in (cluster.client, None)
    )
    assert next(gains).equals(next(gains))
    with pytest.raises(BotError, match=r"bad\.py, line 3"):
        simulate([write_bot("bad.py", "return table.score[9]"), "greedy"], scheduler=cluster.client)


def test_workers_may_die_and_join_and_few_tasks_are_in_flight(cluster, monkeypatch):
    workers, plain, flying = [cluster.add_worker(), cluster.add_worker()], Cluster.submit, []

    def submit(self, *arguments):
        flying.append(len(self._flying))
        if len(flying) == 8:
            workers[0].kill()
        elif len(flying) == 10:
            cluster.add_worker()
            workers[1].kill()
        return plain(self, *arguments)

    monkeypatch.setattr(Cluster, "submit", submit)
    monkeypatch.setattr(Cluster, "chunk_seconds", 0.05)
    assert counts(simulate(games=3e6, seed=1, scheduler=cluster.address)) == counts(simulate(games=3e6, seed=1))
    assert len(flying) > 12
    assert max(flying) <= 6


def test_a_worker_with_another_version_is_refused(cluster):
    shutil.copytree(Path(dosrollos_sim.__file__).parent, "old/dosrollos_sim")
    Path("old/dosrollos_sim/version.py").write_text('VERSION = "0.0.1"')
    cluster.add_worker(cwd=os.path.abspath("old"))
    with pytest.raises(DosRollosError, match=r"has dosrollos-sim 0\.0\.1 .* but this machine has"):
        simulate(scheduler=cluster.address)


def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr("dosrollos_sim.engine.cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            simulate(scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_a_local_cluster_listens_on_loopback_alone():
    import psutil

    pool = Cluster("local", "cpu", 1)
    try:
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        assert {c.laddr.ip for p in family for c in p.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
    finally:
        pool.close()
    run = dosrollos("simulate", "--scheduler", "local", "--games", 6000, "--seed", 1, "--format", "json", "--no-plots")
    assert json.loads(run.stdout)["tallies"] == counts(simulate(games=6000, seed=1))


def test_a_bot_is_sent_once_and_not_with_each_chunk(cluster, monkeypatch):
    cluster.add_worker()
    packed, pack, submit, chunks = [], Cluster._pack, Cluster.submit, []
    monkeypatch.setattr(Cluster, "_pack", lambda *given: packed.append(1) or pack(*given))
    monkeypatch.setattr(Cluster, "submit", lambda *given: chunks.append(1) or submit(*given))
    simulate("greedy,random", 30_000, scheduler=cluster.client)
    assert len(packed) == 2 < len(chunks)  # to compile, and to play
