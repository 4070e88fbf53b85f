import math
from pathlib import Path

import pytest
from helpers import SHIPPED

import dosrollos_sim as dr
from dosrollos_sim.bots.compile.chooser import compile_chooser
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.backends import cpu_kernel, pausing_kernel
from dosrollos_sim.engine.backends.chunks import Build
from dosrollos_sim.environments import compiled_observer
from dosrollos_sim.jit import cache
from dosrollos_sim.jit.link import PACKAGE_FOLDER, Linker
from dosrollos_sim.kernel.luck.rolls import with_luck
from dosrollos_sim.kernel.watchers.differences import DIFFERENCES
from dosrollos_sim.kernel.watchers.flow import FLOW
from dosrollos_sim.kernel.watchers.options_log import OPTIONS_LOG
from dosrollos_sim.kernel.watchers.sequels import SEQUELS
from dosrollos_sim.kernel.watchers.stays import STAYS


def test_compiled_code_names_the_c_functions_that_it_calls():
    """On Windows, that is what has numba supply them."""
    bot = dr.Bot("soft", steal=lambda table, victim, card: math.exp(card.points), explode=lambda table, victim: 0)
    assert "exp" in compile_chooser(gather([bot])[0], 64).needs


def test_the_cache_knows_every_file_whose_functions_are_compiled(monkeypatch):
    linked = set()

    class Linked(Exception):
        pass

    def stop(*arguments):
        raise Linked

    plain = Linker._function
    monkeypatch.setattr(Linker, "_function", lambda link, one: linked.add(one.__code__.co_filename) or plain(link, one))
    for module in (cpu_kernel, pausing_kernel, compiled_observer):
        monkeypatch.setattr(module, "machine_code", stop)
    for watcher in map(with_luck, (FLOW, STAYS, SEQUELS, OPTIONS_LOG, DIFFERENCES)):
        for build in (
            cpu_kernel.compile_kernel,
            pausing_kernel.compile_pausing_kernel,
            compiled_observer.compile_observer,
        ):
            with pytest.raises(Linked):
                build(Build(watcher, True, 64, True))
    for bot in gather(SHIPPED):
        Linker()(tuple(bot.functions))
    ours = {path for path in map(Path, linked) if path.is_relative_to(PACKAGE_FOLDER)}
    assert len(ours) > 25
    assert ours - set(cache.sources(cache.COMPILED)) == set()
