"""The hooks that the CPU's and the GPU's kernels fill alike."""

from typing import Any

from dosrollos_sim.engine.backends.builds import Build
from dosrollos_sim.jit.intrinsics import restorer
from dosrollos_sim.kernel import hooks


def swaps_for(build: Build) -> dict[Any, Any]:
    watcher, house = build.watcher, build.house
    return watcher.swaps | {hooks.restore: restorer(watcher.record), hooks.has_house_rules: lambda: house}
