"""Reference images as a laboratory keeps them: a folder of species folders, or a CSV. No image is opened here."""

import os
import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Annotated

import msgspec

from edge_app import limits
from edge_app.errors import TableError, UsageError
from edge_app.imaging.load import IMAGE_SUFFIXES
from edge_app.tables import read_content, read_table, resolve_path
from edge_app.taxonomy import cites
from edge_app.taxonomy.spelling import fold
from edge_app.taxonomy.taxon import Kind
from edge_app.taxonomy.taxonomy import TABLE_NAMES, Taxonomy
from edge_app.taxonomy.typos import nearly_alike

DESCRIPTION_FILE = "dataset.toml"
_SYSTEM_NAMES = frozenset({"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin"})


@dataclass(frozen=True)
class Reference:
    path: Path
    label: str
    specimen: str | None
    """Tells pieces of wood apart within one label. Two labels may use the same id for different pieces."""


class Description(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What `dataset.toml` may say."""

    simulated: bool = False
    credit: str = ""
    camera: str = ""
    surface: str = ""
    field_width_mm: Annotated[float, msgspec.Meta(gt=0, le=10_000)] | None = None


class Dataset(Description, frozen=True, kw_only=True):
    references: tuple[Reference, ...]
    """By label, then by path."""
    notes: tuple[str, ...] = ()
    """Everything that was skipped, merged or looks like a typo."""
    tables: dict[str, bytes] = {}
    """The data set's own taxonomy and CITES tables, for `Taxonomy.merged`."""


def read_dataset(path: Path, specimen_pattern: str | None = None) -> Dataset:
    """Read a data set's list of images.

    `specimen_pattern` is a regular expression searched for in each file name that has no specimen otherwise; its first
    group, or else the whole match, is the specimen's id. Raises `TableError` for a data set that cannot be read.
    """
    pattern = _compiled(specimen_pattern) if specimen_pattern else None
    notes: list[str] = []
    is_folder = path.is_dir()
    folder = path if is_folder else path.parent
    references = list(_from_folders(path, notes) if is_folder else _from_table(path, notes))
    references = _without_repeats(_with_one_spelling(references, notes), notes)
    if not references:
        layout = (
            "it needs a folder of images for each species"
            if is_folder
            else "each row needs an image's path and a species"
        )
        raise TableError(f"{path} has no reference images: {layout}" + (f" ({notes[0]})" if notes else ""))
    if pattern:
        references = _with_specimens(references, pattern, notes)
    references = with_one_id_a_specimen(references, notes)
    if is_folder:
        notes += _species_taken_for_specimens(references)
    notes += _near_spellings(sorted({reference.label for reference in references}))
    tables = {
        file.name.lower(): read_content(file)
        for file in _entries(folder)
        if file.name.lower() in TABLE_NAMES and file != path
    }
    if cites.TABLE in tables:
        shipped = Taxonomy.shipped()
        if dropped := shipped.merged(tables).cites.missing(shipped.cites):
            notes.append(f"{cites.TABLE} replaces all listings, and does not list {', '.join(dropped)}")
    return Dataset(
        references=tuple(sorted(references, key=lambda reference: (reference.label, reference.path))),
        notes=tuple(notes),
        tables=tables,
        **msgspec.structs.asdict(_description(folder / DESCRIPTION_FILE)),
    )


def specimen_key(specimen: str) -> str:
    """Normalise an id. If `Tree_A1` and `tree a1` were kept apart, one piece of wood would be tested on itself."""
    return _tidy(specimen).casefold()


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise UsageError(f"the specimen pattern '{pattern}' is not a regular expression: {error}") from error


def _description(path: Path) -> Description:
    if not path.exists():
        return Description()
    try:
        settings = tomllib.loads(read_content(path, limits.SETTINGS_BYTES).decode("utf-8-sig"))
        return msgspec.convert(settings, Description, strict=False)
    except UnicodeDecodeError as error:
        raise TableError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise TableError(f"{path}: {error}") from error


def _from_table(path: Path, notes: list[str]) -> Iterator[Reference]:
    for row in read_table(path, ["path", "species"], ["specimen"]):
        if not row["path"] or not row["species"]:
            notes.append(str(row.error(f"skipped, as it has no {'species' if row['path'] else 'path'}")))
        elif os.path.isfile(image := resolve_path(row["path"], path)):  # noqa: PTH113 - Path raises on long names
            yield Reference(image, row["species"], row["specimen"] or None)
        else:
            notes.append(str(row.error(f"skipped, as there is no file {image}")))


def _from_folders(root: Path, notes: list[str]) -> Iterator[Reference]:
    system_files: list[Path] = []

    def contents(folder: Path) -> list[Path]:
        entries = _entries(folder)
        system_files.extend(filter(_is_system_file, entries))
        return [entry for entry in entries if not _is_system_file(entry)]

    def images(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
        if folder.resolve() in above:
            notes.append(f"skipped {folder}: a link to a folder that holds it")
            return
        if not (entries := contents(folder)):
            notes.append(f"skipped {folder}: an empty folder")
        for entry in entries:
            if entry.is_dir():
                yield from images(entry, (*above, folder.resolve()))
            elif entry.suffix.lower() in IMAGE_SUFFIXES:
                yield entry
            else:
                notes.append(f"skipped {entry}: not a JPEG, PNG, TIFF, BMP or WebP file")

    for species in contents(root):
        if species.is_dir():
            for image in images(species, (root.resolve(),)):
                inside = image.relative_to(species).parts
                yield Reference(image, _text(species, species.name), _text(image, inside[0]) if inside[1:] else None)
        elif species.name.lower() not in (*TABLE_NAMES, DESCRIPTION_FILE):
            notes.append(f"skipped {species}: not in a species folder")
    if system_files:
        notes.append(f"skipped hidden and system files: {_some(system_files)}")


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise TableError(f"{folder} cannot be read: {error.strerror}") from error


def _is_system_file(path: Path) -> bool:
    return path.name.startswith(".") or path.name.lower() in _SYSTEM_NAMES


def _text(path: Path, name: str) -> str:
    """A folder's name as text that a bank can store."""
    try:
        name.encode()
    except UnicodeEncodeError as error:
        raise TableError(f"{os.fsencode(path).decode(errors='replace')}: rename the folder in UTF-8") from error
    return name


def _with_one_spelling(references: list[Reference], notes: list[str]) -> list[Reference]:
    """Labels that differ only in case, accents, spacing or punctuation take the spelling most used."""
    counts = Counter(reference.label for reference in references)
    usual: dict[str, str] = {}
    merged = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label != _tidy(label), label)):
        merged[label] = usual.setdefault(fold(label) or label, label)
        if merged[label] != label:
            notes.append(f"merged '{label}' into '{merged[label]}': one name spelt two ways")
    return [replace(reference, label=merged[reference.label]) for reference in references]


def _tidy(label: str) -> str:
    return unicodedata.normalize("NFC", " ".join(label.replace("_", " ").split())).capitalize()


def _without_repeats(references: list[Reference], notes: list[str]) -> list[Reference]:
    by_file: dict[str, list[Reference]] = {}
    for reference in references:
        by_file.setdefault(os.path.realpath(reference.path), []).append(reference)
    kept = []
    for first, *others in by_file.values():
        labels = sorted({reference.label for reference in (first, *others)})
        specimens = sorted({reference.specimen for reference in (first, *others) if reference.specimen})
        if len(labels) > 1:
            notes.append(f"skipped {first.path}: it is listed under several species ({', '.join(labels)})")
        elif len(specimens) > 1:
            notes.append(f"skipped {first.path}: it is listed under several specimens ({', '.join(specimens)})")
        else:
            kept.append(replace(first, specimen=specimens[0]) if specimens else first)
            if others:
                notes.append(f"{first.path} is listed {len(others) + 1} times and used once")
    return kept


def _with_specimens(references: list[Reference], pattern: re.Pattern[str], notes: list[str]) -> list[Reference]:
    def specimen(name: str) -> str | None:
        found = pattern.search(name)
        return (found[min(pattern.groups, 1)] or None) if found else None

    named = [replace(each, specimen=each.specimen or specimen(each.path.name)) for each in references]
    unmatched = [reference.path for reference in named if reference.specimen is None]
    if len(unmatched) == len(named):
        raise UsageError(f"the specimen pattern '{pattern.pattern}' matches no file name, such as {unmatched[0].name}")
    if unmatched:
        notes.append(f"the specimen pattern gives no specimen for {_some(unmatched)}")
    return named


def with_one_id_a_specimen(references: list[Reference], notes: list[str]) -> list[Reference]:
    """Write each specimen's id as its first image has it, and add a note of each change."""
    ids = dict.fromkeys((reference.label, reference.specimen) for reference in references)
    first: dict[tuple[str, str], str] = {}
    for label, specimen in ids:
        if specimen:
            ids[label, specimen] = usual = first.setdefault((label, specimen_key(specimen)), specimen)
            if usual != specimen:
                notes.append(f"merged specimen '{specimen}' of '{label}' into '{usual}': one id written two ways")
    return [replace(reference, specimen=ids[reference.label, reference.specimen]) for reference in references]


def _species_taken_for_specimens(references: list[Reference]) -> Iterator[str]:
    """Warn of species folders one level too deep, as under `Hardwoods` or `train`, which would make one class."""
    describe = Taxonomy.shipped().describe
    odd = {
        label: specimen
        for label, specimen in dict.fromkeys((reference.label, reference.specimen) for reference in references)
        if specimen and (taxon := describe(specimen)).kind is Kind.SPECIES
        if taxon.family and not describe(label).overlaps(taxon)
    }
    for label, specimen in odd.items():
        yield f"'{label}' is read as one species and '{specimen}' as a specimen of it: are its folders too deep?"


def _near_spellings(labels: list[str]) -> Iterable[str]:
    """Labels a letter or two apart may be a typo or two true species, so they are only reported."""
    for one, other in combinations(labels, 2):
        if nearly_alike(one, other):
            yield f"'{one}' and '{other}' are kept apart; if they are one species, rename one"


def _some(paths: list[Path]) -> str:
    return ", ".join(map(str, paths[:3])) + (f" and {len(paths) - 3} more" if paths[3:] else "")
