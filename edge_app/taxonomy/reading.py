"""Reading a label or a declaration: several names at once, scientific or trade, with asides in brackets."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from edge_app.taxonomy.nomenclature import Nomenclature
from edge_app.taxonomy.scientific import DIVISION_WORDS, WOOD_WORDS, Name, ScientificNames
from edge_app.taxonomy.spelling import fold, fold_unnumbered
from edge_app.taxonomy.taxon import group_of

_SEPARATOR = re.compile(r"[;|,+\n&]|(?<!\b\w)/|/(?!\w\b)|\s(?:and/or|and|or|et|ou|und|y|e|o)\s", re.IGNORECASE)
"""What separates names. The slash in `4/4` or `N/A` does not."""
_PRODUCT_WORDS = WOOD_WORDS | {
    *("sawn", "rough", "kiln", "dried", "kd", "fas", "s2s", "s4s", "decking", "flooring", "charcoal", "mm", "m3"),
    *("madera", "aserrada", "madeira", "serrada", "bois", "scie", "sciages", "grumes", "de"),
}
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_ABBREVIATED = re.compile(r"([^\W\d_])\.\s*([^\W\d_]{3,}.*)")


class NameReader:
    def __init__(self, names: Nomenclature, more_genera: Collection[str] = ()) -> None:
        self._names = names
        self._scientific = ScientificNames(names, more_genera)

    def read(self, text: str, previous: Name | None = None) -> list[Name]:
        """Return every name in a text; an unreadable one has no taxon. `previous` gives `Q. rubra` its genus."""
        if whole := self._from_tables(text):
            return [whole]
        found: list[Name] = []
        for separator, piece in _pieces(text):
            last = found[-1] if found else previous
            names = self._read_piece(piece, last)
            if found and not any(map(_is_known, names)) and _is_author(separator, piece, last):
                found[-1] = replace(found[-1], rest=f"{found[-1].rest} {piece}")
            else:
                found += names or [Name(piece, None)]
        return found or ([Name(text.strip(), None)] if text.strip() else [])

    def trade_name(self, text: str) -> Name | None:
        words = fold_unnumbered(text).split()
        bare = [word for word in words if word not in _PRODUCT_WORDS and not word.isdigit()]
        keys = [" ".join(words), " ".join(bare)]
        row = next(filter(None, map(self._names.trade_names.get, keys)), None)
        if row is None:
            return None
        members = self._scientific.members(row, "taxa")
        return Name(text.strip(), group_of(text.strip(), members) if members[1:] else members[0], renamed=True)

    def _from_tables(self, text: str) -> Name | None:
        """Look up a whole text as a named group, a trade name or a collection's code for a taxon."""
        key = fold_unnumbered(text)
        first, *others = key.split() or [""]
        is_genus = self._scientific.is_genus(first)
        if is_genus and (not others or others[0] in DIVISION_WORDS or others[0] in ("sp", "spp")):
            return None
        if row := self._names.groups.get(fold(text)) or self._names.groups.get(key):
            return Name(text.strip(), group_of(row["name"], self._scientific.members(row, "members")))
        if not is_genus and (accepted := self._names.accepted_name(text)):
            return Name(text.strip(), self._scientific.exactly(accepted), renamed=fold(accepted) != key)
        return None if is_genus and key not in self._names.trade_names else self.trade_name(text)

    def _read_piece(self, text: str, previous: Name | None) -> list[Name]:
        if whole := self._from_tables(text):
            return [whole]
        outside = self._with_genus(_BRACKETS.sub(" ", text).strip(), previous)
        names = [named] if (named := self._from_tables(outside)) else self._scientific.read(outside)
        asides = _BRACKETS.findall(text)
        # `Mahogany (Khaya ivorensis)`: a scientific name is more exact than the trade name beside it.
        inside = [name for aside in asides for name in self.read(aside)]
        if any(name.written_genus and _is_known(name) for name in inside):
            names, asides = [name for name in names if name.written_genus] + inside, [] if names[1:] else [outside]
        if names:
            names[-1] = replace(names[-1], rest=" ".join([names[-1].rest, *asides]).strip())
        return [replace(name, text=text) for name in names] if len(names) == 1 else names

    def _with_genus(self, text: str, previous: Name | None) -> str:
        """Expand `Q. rubra` or `rubra` to `Quercus rubra` when the previous name was an oak's."""
        if not previous or not (genus := previous.written_genus):
            return text
        short = _ABBREVIATED.fullmatch(text)
        if short and short[1].upper() == genus[0]:
            is_epithet = short[2][0].islower() or self._scientific.is_species(f"{genus} {short[2]}")
            return f"{genus} {short[2]}" if is_epithet else text
        return f"{genus} {text}" if self._scientific.is_species(f"{genus} {text}") else text


def _is_known(name: Name) -> bool:
    """Whether the tables know a name's family or members, rather than its only looking like a binomial."""
    return bool(name.taxon and (name.taxon.family or name.taxon.members))


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """The parts between separators that hold any letters, each with the separator before it."""
    masked = _BRACKETS.sub(lambda aside: "_" * len(aside[0]), text)
    start, separator = 0, ""
    for end, after in [*(match.span() for match in _SEPARATOR.finditer(masked)), (len(text), len(text))]:
        if re.search(r"[^\W\d_]", piece := text[start:end].strip()):
            yield separator, piece
        start, separator = after, text[end:after].strip().lower()


def _is_author(separator: str, piece: str, previous: Name | None) -> bool:
    """Whether a piece is an author, as in `Clarisia racemosa Ruiz & Pav.` or `Cedrela odorata, L.`."""
    if not previous or not previous.written_genus or re.match(r"\w+\.? [a-z]{4,}", piece):
        return False
    if separator in ("&", "et"):
        return bool(previous.rest) and ("." in piece or " " not in piece)
    return separator == "," and "." in piece and not re.search(r"(?i)\bspp?\b", piece)
