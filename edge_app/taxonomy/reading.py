"""Reading names as papers and folders write them: any case, with authors, several at once, Latin or trade."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from edge_app.tables import Row
from edge_app.taxonomy.nomenclature import DIVISIONS, Nomenclature
from edge_app.taxonomy.spelling import fold, unaccented
from edge_app.taxonomy.taxon import Kind, Taxon

_SEPARATOR = re.compile(r"([;|,/+\n&]|\s(?:and/or|and|or|et|ou|und|y|e)\s)", re.IGNORECASE)
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_TOKEN = re.compile(r"[^\W_]+(?:-[^\W_]+)*\.?")
_LATIN_ENDING = re.compile(r"[a-z-]{2,}(?:[aeiouxy]|[aeinou]s|um|[aeo]n|[aeo]r)")
_WHOLE_GENUS = frozenset({"sp", "spp", "ssp", "sps", "spec", "species"})
_DIVISION_WORDS = {word: kind for kind, short in DIVISIONS.items() for word in (kind.value, short.rstrip("."))}


@dataclass(frozen=True)
class Name:
    """One name found in a text."""

    text: str
    taxon: Taxon | None
    """None if it could not be read."""
    written_genus: str | None = None
    """The genus as a scientific name gave it, which for a synonym is not the taxon's."""
    renamed: bool = False
    """A synonym or trade name was put into other words."""


class NameReader:
    def __init__(self, names: Nomenclature, more_genera: Collection[str] = ()) -> None:
        self._names = names
        self._more_genera = more_genera
        self._expanding: tuple[str, ...] = ()

    def read(self, text: str) -> list[Name]:
        """Every name in a text. Authors are dropped; whatever else cannot be read is kept, without a taxon."""
        if named := self._named(text):
            return [named]
        found: list[Name] = []
        masked = _BRACKETS.sub(lambda aside: "_" * len(aside[0]), text)
        start, joint = 0, ""
        for end, after in [*(each.span() for each in _SEPARATOR.finditer(masked)), (len(text), len(text))]:
            piece = text[start:end].strip()
            if re.search(r"[^\W\d_]", piece):
                found += self._piece(piece, joint, found[-1] if found else None)
            start, joint = after, text[end:after].strip().lower()
        return found or ([Name(text.strip(), None)] if text.strip() else [])

    def _piece(self, text: str, joint: str, previous: Name | None) -> list[Name]:
        outside = _BRACKETS.sub(" ", text)
        if named := self._named(text):
            return [named]
        if previous and previous.written_genus and (sequel := self._sequel(outside, previous.written_genus)):
            outside = sequel
        names = [named] if (named := self._named(outside)) else list(self._scientific(outside, text))
        # `Mahogany (Khaya ivorensis)`: a scientific name is more exact than the trade name beside it.
        asides = [name for aside in _BRACKETS.findall(text) for name in self.read(aside)]
        if any(name.taxon and name.taxon.family and name.written_genus for name in asides):
            return [name for name in names if name.written_genus] + asides
        if not (names and names[0].taxon and names[0].taxon.family) and _is_second_author(joint, previous):
            return []
        return names or [Name(text, None)]

    def _sequel(self, text: str, genus: str) -> str | None:
        """`Q. rubra` or `rubra`, after another oak, written in full."""
        initial, _, rest = text.strip().partition(".")
        if rest.strip() and len(initial) == 1 and initial.upper() == genus[0] and rest.strip()[0].isalpha():
            return f"{genus} {rest}" if rest.islower() or self._is_species(genus, rest) else None
        return f"{genus} {text}" if self._is_species(genus, text) else None

    def _is_species(self, genus: str, rest: str) -> bool:
        return " ".join(fold(f"{genus} {rest}").split()[:2]) in self._names.written and bool(fold(rest))

    def _named(self, text: str) -> Name | None:
        """A named group or a trade name."""
        key = re.sub(r"^\d+ ", "", fold(text))
        first, *others = key.split() or [""]
        if self._is_genus(first) and (not others or others[0] in _DIVISION_WORDS or key in self._names.accepted):
            return None
        if row := self._names.groups.get(key):
            members = self._members(row, "members")
            return Name(text.strip(), group_of(row["name"], members))
        if row := self._names.trade_names.get(key):
            members = self._members(row, "taxa")
            return Name(text.strip(), group_of(text.strip(), members) if members[1:] else members[0], renamed=True)
        return None

    def _scientific(self, text: str, shown: str) -> Iterator[Name]:
        tokens = _TOKEN.findall(unaccented(text).replace("×", " x "))
        while tokens and tokens[0].rstrip(".").isdigit():
            del tokens[0]
        words = [token.rstrip(".").casefold() for token in tokens]
        starts = [index for index, word in enumerate(words) if self._is_genus(word)]
        if starts and (starts[0] == 0 or self._is_gloss(words[: starts[0]])):
            start = starts[0]
            while True:
                name, used = self._one(tokens[start:], shown)
                yield name
                # What follows a name is its author or common name, unless another scientific name begins.
                later = [index for index in starts if index >= start + used and self._begins_name(tokens[index:])]
                if not later:
                    return
                start = later[0]
        if words and words[0].endswith("aceae") and not self._is_binomial(words[1:]):
            if words[0] in self._names.wood_groups:
                yield Name(shown, self._names.family(words[0]))
        elif words and words[0].endswith("aceae"):
            yield self._one(tokens[1:], shown)[0]
        elif self._is_binomial(words):
            yield self._one(tokens, shown)[0]

    def _one(self, tokens: list[str], shown: str) -> tuple[Name, int]:
        """The name that begins with a genus, and how many tokens it took."""
        words = [token.rstrip(".").casefold() for token in tokens] + [""] * 4
        genus = written = words[0].capitalize()
        genus = self._names.accepted.get(words[0], genus)
        marked = next((index for index, word in enumerate(words[:4]) if word in _DIVISION_WORDS), None)
        if marked and words[marked + 1]:
            kind = _DIVISION_WORDS[words[marked]]
            name = f"{genus} {DIVISIONS[kind]} {words[marked + 1].capitalize()}"
            return Name(shown, self._with_members(name, kind), written), marked + 2
        at = 2 if words[1] in ("x", "cf", "aff") else 1
        if number := re.fullmatch(r"sp ?(\d+|[a-z])", f"{words[1]} {words[2]}".strip()) if words[1] != "spp" else None:
            return Name(shown, self._names.taxon(f"{genus} sp. {number[1]}", Kind.SPECIES), written), 2
        if not tokens[at:] or not self._is_epithet(genus, tokens[at]):
            return Name(shown, self._with_members(genus, Kind.GENUS), written), 1
        name, used = f"{written} {words[at]}", at + 1
        if fold(f"{name} {words[used]}") in self._names.accepted and words[used]:
            name, used = f"{name} {words[used]}", used + 1
        accepted = self._names.accepted.get(fold(name), genus + name.removeprefix(written))
        accepted = self._names.accepted.get(fold(accepted), accepted)
        if words[used] == "x" and (parent := next((w for w in words[used + 1 :] if w[1:] and w != words[0]), "")):
            name, accepted, used = f"{name} × {parent}", f"{accepted} × {parent}", len(tokens)
        return Name(shown, self._names.taxon(accepted, Kind.SPECIES), written, fold(accepted) != fold(name)), used

    def _with_members(self, name: str, kind: Kind) -> Taxon:
        row = self._names.groups.get(fold(name))
        shown = f"{name} spp." if kind is Kind.GENUS else name
        return self._names.taxon(shown, kind, self._members(row, "members") if row else ())

    def _members(self, row: Row, column: str) -> list[Taxon]:
        if row["name"] in self._expanding:
            raise row.error(f"'{row['name']}' is among its own {column}")
        inner = NameReader(self._names, [fold(name).partition(" ")[0] for name in row.several(column)])
        inner._expanding = (*self._expanding, row["name"])
        members = []
        for text in row.several(column):
            if named := inner._named(text) if fold(text) not in self._names.accepted and self._is_own(text) else None:
                members.append(named)
            else:
                members += inner._scientific(text, text)
        if not members:
            raise row.error(f"the '{column}' cell is empty")
        return [member.taxon for member in members if member.taxon]

    def _is_own(self, text: str) -> bool:
        return not self._names.is_genus(fold(text).partition(" ")[0])

    def _is_genus(self, word: str) -> bool:
        return self._names.is_genus(word) or word in self._more_genera

    def _is_gloss(self, words: list[str]) -> bool:
        """Whether words before a genus are just its family or trade name, unlike the first of `false acacia`."""
        return (len(words) == 1 and words[0].endswith(("ae", "acea"))) or fold(
            " ".join(words)
        ) in self._names.trade_names

    def _begins_name(self, tokens: list[str]) -> bool:
        if not tokens[1:] or fold(tokens[1]) in _WHOLE_GENUS:
            return fold(" ".join(tokens)) not in self._names.everyday_words
        return self._is_epithet(tokens[0], tokens[1]) and fold(" ".join(tokens)) not in self._names.trade_names

    def _is_epithet(self, genus: str, token: str) -> bool:
        """As against `spp.`, or an author such as `Jacq.`."""
        word = token.rstrip(".").casefold()
        if len(word) < 3 or word in _WHOLE_GENUS or not word.replace("-", "").isalpha():
            return False
        return not token.endswith(".") or self._is_species(genus, word) or bool(_LATIN_ENDING.fullmatch(word))

    def _is_binomial(self, words: list[str]) -> bool:
        """Whether words that begin with no known genus still look like a scientific name."""
        if len(words) < 2 or not re.fullmatch("[a-z]{3,}", words[0]) or words[0] in self._names.everyday_words:
            return False
        return words[1] in _WHOLE_GENUS or words[1] in _DIVISION_WORDS or bool(_LATIN_ENDING.fullmatch(words[1]))


def _is_second_author(joint: str, previous: Name | None) -> bool:
    """As `Pav.` is in `Clarisia racemosa Ruiz & Pav.`."""
    return joint in ("&", "et") and bool(previous and previous.written_genus and len(previous.text.split()) > 2)


def group_of(name: str, members: Iterable[Taxon]) -> Taxon:
    """Several taxa as one, with whichever ranks they share."""
    members = tuple(dict.fromkeys(members))

    def shared(values: set[str | None]) -> str | None:
        return values.pop() if len(values) == 1 else None

    return Taxon(
        name,
        Kind.GROUP,
        genus=shared({member.genus for member in members}),
        family=shared({member.family for member in members}),
        group=shared({member.group for member in members}),
        members=members,
        closed=True,
    )
