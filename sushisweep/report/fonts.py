"""Fonts for the characters that Matplotlib's own font lacks, such as Chinese, Japanese and Korean.

They come from the fonts installed on the computer. A character that none has is written as its
code point, with a warning.
"""

import functools
import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from matplotlib import font_manager, get_data_path
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

log = logging.getLogger("sushisweep")

# By file name: the usual sans-serif fonts of Windows, macOS and Linux for these scripts.
_PREFERRED = re.compile(
    r"(msyh|yugothr|malgun)\.|arial unicode|hiragino|applesdgothic|wqy|notosanscjk.*regular",
    re.IGNORECASE,
)
_PLACEHOLDERS = "lastresort"  # such a font has a box for every character


class _Font(NamedTuple):
    family: str
    is_truetype: bool  # or else it has PostScript outlines


_DEFAULT = _Font("DejaVu Sans", is_truetype=True)


def drawable(text: str) -> str:
    """The text on one line, with code points for the characters that no font has."""
    text = re.sub(r"\s", " ", text)
    return "".join(
        character if _font_with(character) else f"<U+{ord(character):04X}>" for character in text
    )


def use_fallback_fonts(figure: Figure) -> bool:
    """Give each text of the figure the fonts that it needs. Returns whether all are TrueType."""
    are_truetype = True
    for text in figure.findobj(Text):
        needed = [_font_with(character) for character in text.get_text() if character != "\n"]
        fonts = dict.fromkeys([_DEFAULT, *(font for font in needed if font)])
        if len(fonts) > 1:
            text.set_fontfamily([font.family for font in fonts])
            are_truetype &= all(font.is_truetype for font in fonts)
    return are_truetype


@functools.cache
def _font_with(character: str) -> _Font | None:
    if _default_font().get_char_index(ord(character)):
        return _DEFAULT
    for path in _system_fonts():
        if FT2Font(path).get_char_index(ord(character)):
            return _registered(path)
    _warn_of_missing_font()
    return None


@functools.cache
def _default_font() -> FT2Font:
    return FT2Font(str(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")))


@functools.cache
def _system_fonts() -> list[str]:
    """The usable font files, with the preferred ones first.

    Matplotlib's own list would not do: it is cached on disk, and misses fonts installed later.
    """
    paths = sorted(font_manager.findSystemFonts())
    paths.sort(key=lambda path: not _PREFERRED.search(Path(path).name))
    usable = []
    for path in paths:
        with suppress(OSError, RuntimeError):  # a file that FreeType cannot read
            if FT2Font(path).scalable and _PLACEHOLDERS not in Path(path).name.lower():
                usable.append(path)
    return usable


@functools.cache
def _registered(path: str) -> _Font:
    """Make a font known to Matplotlib."""
    font_manager.fontManager.addfont(path)
    font = FT2Font(path)
    profile = font.get_sfnt_table("maxp")  # its version is 0.5 for PostScript outlines
    return _Font(font.family_name, is_truetype=profile is not None and profile["version"][0] == 1)


@functools.cache
def _warn_of_missing_font() -> None:
    log.warning(
        "A name has characters that no installed font can draw, so the figures show codes such as "
        "<U+5BFF> in their place. Install a font that has them, such as Noto Sans CJK, and run "
        "`sushisweep report` again."
    )
