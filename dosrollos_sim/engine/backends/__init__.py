"""The ways to play a chunk of deals. For one seed they all give the same counts."""

import importlib.util
from functools import cache
from typing import Literal, get_args

from dosrollos_sim.engine.backends.chunks import Backend
from dosrollos_sim.engine.backends.cpu import Cpu
from dosrollos_sim.engine.backends.python import Python
from dosrollos_sim.errors import needs_extra, shown

BackendName = Literal["cpu", "python", "cuda"]
LocalBackendName = Literal["cpu", "python"]
BACKENDS, LOCAL_BACKENDS = get_args(BackendName), get_args(LocalBackendName)


@cache
def backend_named(name: str) -> Backend:
    if name != "cuda":
        return Cpu() if name == "cpu" else Python()
    if importlib.util.find_spec("numba_cuda") is None:
        raise needs_extra("the cuda back end", "cuda")
    try:
        from dosrollos_sim.engine.backends.cuda.device import Cuda
    except (ImportError, AttributeError, TypeError) as error:  # one that is too old for this numba fails in many ways
        raise needs_extra(
            f"the installed numba-cuda does not load ({shown(str(error))}), so the cuda back end", "cuda"
        ) from None

    return Cuda()
