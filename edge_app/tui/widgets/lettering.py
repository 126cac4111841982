"""Capitals five pixels high, for words that must be read from a metre away."""

import unicodedata

HEIGHT = 5

_SHEET = """
A   B   C   D   E   F   G    H   I   J   K    L   M     N    O   P   Q    R   S   T   U   V     W     X   Y   Z
.#. ##. .## ##. ### ### .### #.# ### ..# #..# #.. #...# #..# .#. ##. .##. ##. .## ### #.# #...# #...# #.# #.# ###
#.# #.# #.. #.# #.. #.. #... #.# .#. ..# #.#. #.. ##.## ##.# #.# #.# #..# #.# #.. .#. #.# #...# #...# #.# #.# ..#
### ##. #.. #.# ##. ##. #.## ### .#. ..# ##.. #.. #.#.# #.## #.# ##. #..# ##. .#. .#. #.# .#.#. #.#.# .#. .#. .#.
#.# #.# #.. #.# #.. #.. #..# #.# .#. #.# #.#. #.. #...# #..# #.# #.. #.#. #.# ..# .#. #.# .#.#. ##.## #.# .#. #..
#.# ##. .## ##. ### #.. .##. #.# ### .#. #..# ### #...# #..# .#. #.. .#.# #.# ##. .#. ### ..#.. #...# #.# .#. ###
"""
_GLYPHS = {letter: rows for letter, *rows in zip(*map(str.split, _SHEET.strip().splitlines()), strict=True)}
_GLYPHS[" "] = [".."] * HEIGHT


def pixels(words: str, gap: int = 1) -> list[str] | None:
    """Rows of `#` and `.`, or None if a letter is missing. Accents are dropped, as there is no room for them."""
    letters = [letter for letter in unicodedata.normalize("NFD", words.upper()) if not unicodedata.combining(letter)]
    if not set(letters) <= _GLYPHS.keys():
        return None
    return [("." * gap).join(_GLYPHS[letter][row] for letter in letters) for row in range(HEIGHT)]


def lettering(words: str, width: int, *, tall: bool, half_blocks: bool) -> list[str]:
    """The words as large as fits; as ordinary text if nothing does. Whole cells are tall enough as they are."""
    rows = pixels(words)
    scale = min(2 if tall or not half_blocks else 1, width // len(rows[0])) if rows else 0
    if not rows or not scale:
        return [words.upper()]
    if not half_blocks and scale == 1 and (spaced := pixels(words, gap=2)) and len(spaced[0]) <= width:
        rows = spaced  # Letters this narrow run together.
    rows = ["".join(pixel * scale for pixel in row) for row in rows]
    if not half_blocks:
        return [row.replace("#", "█").replace(".", " ") for row in rows]
    rows = ["." * len(rows[0])] * scale + [row for row in rows for _ in range(scale)]
    blocks = {"..": " ", "#.": "▀", ".#": "▄", "##": "█"}
    return [
        "".join(blocks[top + bottom] for top, bottom in zip(upper, lower, strict=True))
        for upper, lower in zip(rows[::2], rows[1::2], strict=True)
    ]
