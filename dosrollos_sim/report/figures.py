"""Where a plot is drawn: on a user's axes, on a new figure of pyplot's, or on one that only a file will see."""

import io
import logging
import math
import threading
import unicodedata
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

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


log = logging.getLogger("dosrollos_sim")


@cache
def _add_new_fonts() -> None:
    """matplotlib lists the fonts once, and never notices one that is installed later."""
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in font_manager.fontManager.ttflist}:
        with suppress(OSError, RuntimeError):
            font_manager.fontManager.addfont(path)


@cache
def _family_with(letter: str) -> str | None:
    usual = font_manager.findfont(font_manager.FontProperties())
    if not FT2Font(usual).get_char_index(ord(letter)):
        _add_new_fonts()
    fonts = sorted(font_manager.fontManager.ttflist, key=lambda font: (font.fname != usual, "Sans" not in font.name))
    for font in fonts:
        with suppress(OSError, RuntimeError):  # a font that is gone, or of a kind that cannot be drawn
            if "Last Resort" not in font.name and FT2Font(font.fname).get_char_index(ord(letter)):
                return font.name
    return None


def find_fonts(figure: Artist) -> None:
    """Finds fonts for the letters in users' names that matplotlib's own font lacks."""
    lacking = set()
    for text in figure.findobj(Text):
        families = {letter: _family_with(letter) for letter in text.get_text() if not letter.isascii()}
        text.set_fontfamily([*text.get_fontfamily(), *dict.fromkeys(filter(None, families.values()))])
        lacking |= {
            letter for letter, family in families.items() if family is None and unicodedata.category(letter)[0] in "LS"
        }
    if lacking:
        log.warning("Plots show %s as a box, since no font here has it; install one, such as Noto.", min(lacking))
