"""A bank's classes as taxa, and what a declaration means for them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from edge_app import limits
from edge_app.errors import UsageError
from edge_app.recognition.finding import Declaration
from edge_app.taxonomy.cites import Listing
from edge_app.taxonomy.forms import Form, read_form
from edge_app.taxonomy.origins import read_origins
from edge_app.taxonomy.reading import Name, NameReader
from edge_app.taxonomy.spelling import closest, fold
from edge_app.taxonomy.taxon import Kind, Taxon
from edge_app.taxonomy.taxonomy import Taxonomy
from edge_app.text import Message


@dataclass(frozen=True)
class ResolvedDeclaration:
    taxa: tuple[Taxon, ...] = ()
    matches: frozenset[int] = frozenset()
    """The classes, by index, whose wood would bear the declaration out."""
    gaps: tuple[Message, ...] = ()
    """Declared taxa that the bank lacks, wholly or in part."""
    unrecognised: tuple[Message, ...] = ()
    """Names that are unknown or seem misspelt, with suggestions."""
    remarks: tuple[Message, ...] = ()
    """How synonyms and trade names were read, and an origin or form that was not understood."""
    doubtful: bool = False
    """A name that was not understood could be that of a listed timber."""
    countries: frozenset[str] = frozenset()
    """ISO codes; none unless every origin was understood."""
    form: Form | None = None

    @property
    def stated(self) -> bool:
        """Whether any name was declared. If not, there is no claim."""
        return bool(self.taxa or self.unrecognised)

    @property
    def complete(self) -> bool:
        """All that was declared is in the bank. Only then can a non-match be `inconsistent`."""
        return not (self.gaps or self.unrecognised)

    @property
    def notes(self) -> tuple[Message, ...]:
        return (*self.unrecognised, *self.gaps, *self.remarks)


class BankTaxa:
    """Make one for each bank and keep it. Safe to share between threads."""

    def __init__(self, taxonomy: Taxonomy, labels: Sequence[str]) -> None:
        self.taxonomy = taxonomy
        self.labels = tuple(labels)
        self.resolve = lru_cache(maxsize=256)(self._resolve)
        """Declaration -> ResolvedDeclaration. Raises `UsageError` past the limits on names."""

    @cached_property
    def taxa(self) -> tuple[Taxon, ...]:
        """What each class stands for, in the order of the labels."""
        return tuple(map(self.taxonomy.describe, self.labels))

    def complete(self, typed: str, most: int = 8) -> list[str]:
        """Names that begin as `typed` does, then those with a later word that does; the bank's labels lead each."""
        key = fold(typed)
        if not key:
            return []
        names = self._written.items()
        found = [name for folded, name in names if folded.startswith(key)]
        return (found + [name for folded, name in names if f" {key}" in folded and name not in found])[:most]

    def lacking(self, taxon: Taxon) -> list[Listing]:
        """Listed species of a taxon's genus that have no class of their own to be told apart by."""
        return [
            listing
            for listing in self.taxonomy.cites.in_genus(taxon)
            if not any(
                part.kind is not Kind.GENUS and part.contains(listing.taxon)
                for _, part in self._by_genus.get(listing.taxon.genus, ())
            )
        ]

    @cached_property
    def _written(self) -> dict[str, str]:
        names = {fold(label): label for label in self.labels}
        listed = {fold(each.taxon.name): each.taxon.name for each in self.taxonomy.cites.all}
        others = listed | self.taxonomy.names.written
        return names | {key: others[key] for key in sorted(others) if key not in names}

    @cached_property
    def _by_label(self) -> dict[str, list[int]]:
        indices: dict[str, list[int]] = {}
        for index, label in enumerate(self.labels):
            indices.setdefault(fold(label) or label, []).append(index)
        return indices

    @cached_property
    def _by_genus(self) -> dict[str | None, list[tuple[int, Taxon]]]:
        parts: dict[str | None, list[tuple[int, Taxon]]] = {}
        for index, taxon in enumerate(self.taxa):
            for part in taxon.parts():
                parts.setdefault(part.genus, []).append((index, part))
        return parts

    @cached_property
    def _reader(self) -> NameReader:
        return NameReader(self.taxonomy.names, {fold(genus) for genus in self._by_genus if genus})

    def _resolve(self, declaration: Declaration) -> ResolvedDeclaration:
        names = self._read(declaration)
        matches: set[int] = set()
        gaps: list[Message] = []
        unrecognised: list[Message] = []
        remarks: list[Message] = []
        doubtful = False
        for name in names:
            matches.update(self._by_label.get(fold(name.text) or name.text, ()))
            if name.taxon is None:
                unrecognised.append(self._unrecognised(name.text))
                doubtful = True
                continue
            if name.renamed:
                taxa = ", ".join(part.name for part in name.taxon.parts())
                remarks.append(Message("{name} is read as {taxa}.", {"name": name.text, "taxa": taxa}))
            for part in name.taxon.parts():
                matches.update(found := self._matching(part))
                if gap := self._gap(part, matched=bool(found)):
                    gaps.append(gap)
            if self._is_unheard_of(name.taxon):
                if suggestions := closest(name.taxon.name.removesuffix(" spp."), self._written):
                    unrecognised.append(_did_you_mean(name.text, suggestions))
                doubtful |= not name.taxon.family or any(map(self._is_listed, suggestions))
        countries, form, unread = _circumstances(declaration)
        return ResolvedDeclaration(
            taxa=tuple(dict.fromkeys(name.taxon for name in names if name.taxon)),
            matches=frozenset(matches),
            gaps=distinct(gaps),
            unrecognised=distinct(unrecognised),
            remarks=distinct(remarks + unread),
            doubtful=doubtful,
            countries=countries,
            form=form,
        )

    def _read(self, declaration: Declaration) -> list[Name]:
        texts = (*declaration.names, *declaration.origins, declaration.form or "")
        if max(map(len, texts)) > limits.TEXT_CHARACTERS:
            raise UsageError(f"a declared name, origin or form is over {limits.TEXT_CHARACTERS} characters long")
        names: list[Name] = []
        for text in declaration.names:
            for name in [Name(text, None)] if self._label(text) else self._reader.read(text):
                label = self._label(name.text)
                names.append(Name(name.text, self.taxonomy.describe(label)) if label else name)
            if len(names) > limits.DECLARED_NAMES:
                raise UsageError(f"a declaration may hold at most {limits.DECLARED_NAMES} names")
        return names

    def _label(self, text: str) -> str | None:
        indices = self._by_label.get(fold(text) or text)
        return self.labels[indices[0]] if indices else None

    def _near(self, taxon: Taxon) -> list[tuple[int, Taxon]]:
        """The classes that could overlap a taxon."""
        genera = self._by_genus if taxon.kind is Kind.FAMILY else {taxon.genus, None}
        return [entry for genus in genera for entry in self._by_genus.get(genus, ())]

    def _matching(self, declared: Taxon) -> set[int]:
        found = {index for index, part in self._near(declared) if part.contains(declared) or declared.contains(part)}
        if declared.kind is Kind.GENUS:
            # A class labelled `Tabebuia alba` answers to `Tabebuia`, though it is now a Handroanthus.
            start = f"{declared.genus} ".casefold()
            found.update(index for key, indices in self._by_label.items() if key.startswith(start) for index in indices)
        return found

    def _is_covered(self, declared: Taxon) -> bool:
        """A class that is a whole family is too broad to show what each of its species looks like."""
        if any(
            part.name == declared.name or (part.kind is not Kind.FAMILY and part.contains(declared))
            for _, part in self._near(declared)
        ):
            return True
        return declared.closed and all(map(self._is_covered, declared.members))

    def _gap(self, declared: Taxon, *, matched: bool) -> Message | None:
        if self._is_covered(declared):
            return None
        if matched:
            return Message("{taxon} is only partly in this bank.", {"taxon": declared.name})
        return Message("{taxon} is not in this bank.", {"taxon": declared.name})

    def _is_unheard_of(self, taxon: Taxon) -> bool:
        """A well-formed name that neither the tables nor the bank hold: a rare timber, or a slip."""
        if taxon.kind in (Kind.GROUP, Kind.FAMILY) or any(part.name == taxon.name for _, part in self._near(taxon)):
            return False
        return not taxon.family if taxon.kind is Kind.GENUS else fold(taxon.name) not in self._written

    def _is_listed(self, name: str) -> bool:
        return self.taxonomy.cites.appendix(self.taxonomy.describe(name)) is not None

    def _unrecognised(self, text: str) -> Message:
        if suggestions := closest(text, self._written):
            return _did_you_mean(text, suggestions)
        return Message("The name {name} is not recognised.", {"name": text})


def _did_you_mean(text: str, suggestions: list[str]) -> Message:
    return Message(
        "The name {name} is not recognised. Did you mean {suggestions}?",
        {"name": text, "suggestions": " / ".join(suggestions)},
    )


def _circumstances(declaration: Declaration) -> tuple[frozenset[str], Form | None, list[Message]]:
    """The declared countries and form, and a remark on each that counts as not stated."""
    origins = {text: read_origins(text) for text in declaration.origins}
    remarks = [
        Message("The origin {origin} is not recognised, so it counts as not stated.", {"origin": text})
        for text, codes in origins.items()
        if None in codes
    ]
    countries = frozenset(() if remarks else (code for codes in origins.values() for code in codes if code))
    typed = (declaration.form or "").strip()
    form = read_form(typed)
    if typed and not form:
        remarks.append(
            Message("The product form {form} is not recognised, so it counts as not stated.", {"form": typed})
        )
    return countries, form, remarks


def distinct(messages: Iterable[Message]) -> tuple[Message, ...]:
    return tuple({str(message): message for message in messages}.values())
