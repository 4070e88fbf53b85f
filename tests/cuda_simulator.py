"""Runs a command with the cuda back end in numba's simulator, which needs NUMBA_ENABLE_CUDASIM=1.

The simulator runs a kernel as Python, a thread at a time. These adapters make up for what it lacks.
"""

import contextlib
from types import SimpleNamespace

import numba
import numpy as np
from numba import cuda
from numba.core.errors import NumbaError
from numba.cuda.simulator import kernelapi

from dosrollos_sim import cli
from dosrollos_sim.bots.compile.lazy_lists import table_linker
from dosrollos_sim.engine.backends.cuda import compiler, device, gpu_kernel


def real(value):
    value = getattr(value, "_item", value)
    return getattr(value, "_ary", value)


def linker_for_the_cpu(swaps):
    link = table_linker(swaps)

    def stage(function):
        if function is gpu_kernel._elect:
            return lambda stage: stage  # there are no warps
        linked = link(function)
        compiled = numba.njit(lambda *arguments: linked(*arguments))
        return lambda *arguments: compiled(*map(real, arguments))

    return stage


def make_kernel(bots, build, plain=gpu_kernel.make_kernel):
    kernel, arguments = plain(bots, build)

    def thread(*arguments):
        """On a GPU, a bot's error ends its own thread. Here it would end the launch."""
        gpu_kernel.cuda = cuda  # the simulator puts its own in place of this name, but only in this file
        try:
            kernel(*arguments)
        except (NumbaError, TypeError, AttributeError):
            raise
        except Exception:
            return

    return thread, arguments


def shared_array(self, shape, kind, alignment):
    return np.zeros(shape, kind.dtype)  # no thread reads another's game


gpu_kernel.BLOCK, gpu_kernel.device_linker, gpu_kernel.make_kernel = 2, linker_for_the_cpu, make_kernel
compiler.compiling = contextlib.nullcontext
device.blocks_that_fit, device.address_on = lambda kernel: 2, lambda array: real(array).ctypes.data
cuda.get_current_device = lambda: SimpleNamespace(compute_capability=(9, 0))
cuda.jit = lambda signature, lto=False, plain=cuda.jit: plain(signature)
kernelapi.FakeCUDAShared.array = shared_array
cli.main()
