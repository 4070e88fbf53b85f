"""Where a plot is drawn: on a user's axes, on a new figure of pyplot's, or on one that only a file will see."""

import io
import math
import threading
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from dosrollos_sim.errors import InputError
from dosrollos_sim.threads import without_warnings


class Plot(Figure):
    def _repr_png_(self) -> bytes:
        return png(self)

    def _ipython_display_(self) -> None:
        """Shows it as a cell's value. It leaves pyplot, which would show it again at the end of the cell."""
        from IPython.display import display
        from matplotlib import pyplot

        display({"image/png": png(self), "text/plain": repr(self)}, raw=True)
        pyplot.close(self)


def png(figure: Figure) -> bytes:
    buffer, canvas = io.BytesIO(), figure.canvas
    with without_warnings():  # a name may hold letters that the font lacks
        FigureCanvasAgg(figure).print_png(buffer, pil_kwargs={"compress_level": 3})
    figure.set_canvas(canvas)
    return buffer.getvalue()


def new_figure(width: float, height: float, for_file: bool) -> Figure:
    size: dict[str, Any] = {"figsize": (width, height), "dpi": 110, "layout": "constrained"}
    if for_file or threading.current_thread() is not threading.main_thread():  # where pyplot cannot open windows
        return Plot(**size)
    from matplotlib import pyplot

    return pyplot.figure(FigureClass=Plot, **size)


def panels_in(ax: Any, count: int, across: int) -> list[Axes]:
    """Returns a user's axes, one for each panel. A single one is divided up if several are needed."""
    given = list(np.ravel(ax))
    if not all(isinstance(one, Axes) for one in given) or (len(given) != 1 and len(given) < count):
        raise InputError(f"ax must be a matplotlib Axes, or one for each of this plot's {count} panels.")
    if len(given) >= count:
        return given[:count]
    down = math.ceil(count / across)
    given[0].set_axis_off()
    return [
        given[0].inset_axes(((n % across + 0.15) / across, 1 - (n // across + 0.8) / down, 0.8 / across, 0.62 / down))
        for n in range(count)
    ]
