"""The thread that looks for stuck bots. What it prints is tested with the commands."""

import threading
from concurrent.futures import ThreadPoolExecutor

from dosrollos_sim.bots import watchdog


def test_workers_that_start_together_share_one_watchdog_so_a_bot_is_named_once(monkeypatch):
    workers, watchdogs, over = 16, [], threading.Event()
    together = threading.Barrier(workers)

    def look():
        watchdogs.append(threading.current_thread())
        over.wait()

    def work(_):
        together.wait()
        with watchdog.watching(lambda: None):
            together.wait()

    monkeypatch.setattr(watchdog, "_thread", None)
    monkeypatch.setattr(watchdog, "_look", look)
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(work, range(workers)))
    over.set()
    watchdog._thread.join()
    assert len(watchdogs) == 1
