"""Finds fonts for the letters in users' names that matplotlib's own font lacks."""

import logging
import unicodedata
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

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
    lacking = set()
    for text in figure.findobj(Text):
        families = {letter: _family_with(letter) for letter in text.get_text() if not letter.isascii()}
        text.set_fontfamily([*text.get_fontfamily(), *dict.fromkeys(filter(None, families.values()))])
        lacking |= {
            letter for letter, family in families.items() if family is None and unicodedata.category(letter)[0] in "LS"
        }
    if lacking:
        log.warning("Plots show %s as a box, since no font here has it; install one, such as Noto.", min(lacking))
