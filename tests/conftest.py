import os
import signal

import pytest
from hypothesis import HealthCheck, settings
from matplotlib import pyplot

from dosrollos_sim.engine.runner import Engine

pyplot.switch_backend("agg")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure(config):
    # A background job ignores Ctrl-C, and one under nohup a hang-up; the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command under test compiles the package's source anew
    # One cache for all runs of the tests, their workers and the commands that they start; never the user's own.
    os.environ["DOSROLLOS_CACHE"] = str(config.rootpath / ".pytest_cache" / "compiled")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ctrl_c_after_a_chunk(monkeypatch):
    plain = Engine.run

    def run(self, jobs):
        def interrupt():
            Engine.run = plain
            raise KeyboardInterrupt

        self.after_chunk = interrupt
        plain(self, jobs)

    monkeypatch.setattr(Engine, "run", run)


@pytest.fixture(autouse=True)
def no_figures_left_open():
    yield
    pyplot.close("all")
