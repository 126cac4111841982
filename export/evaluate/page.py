"""The report as files: the laboratory's page with pictures in its tables, and a folder of its CSV files."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import count
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from edge_app.files import write_durably
from edge_app.records.spreadsheet import as_text, write_spreadsheet
from edge_app.text import printable
from export.collection import Collection
from export.reporting import TEMPLATES, Cell, Exhibit, Section, embed

_SEAL = ".endgrain-tables"


@dataclass(frozen=True, kw_only=True)
class Illustrated(Exhibit):
    shown: Sequence[Sequence[Cell]]
    """What the page has in place of the rows, which go to the CSV."""


def picture(collection: Collection, image: int) -> Markup:
    reference, content = collection.references[image], base64.b64encode(collection.described[image].picture).decode()
    specimen = f"{reference.specimen}: " if reference.specimen else ""
    return Markup(
        '<span class="picture"><img src="data:image/jpeg;base64,{0}" alt="{1}"><b>{1}</b><small>{2}{3}</small></span>'
    ).format(content, reference.label, specimen, reference.path.name)


def shaded(count: int, total: int, meaning: str, *, right: bool) -> Markup:
    """A count in the confusion matrix, the darker the larger its share of the row."""
    return Markup('<span class="count {}" style="--share: {:.2f}" title="{}: {} of {}">{}</span>').format(
        "right" if right else "wrong", count / total, meaning, count, total, count
    )


def write_page(page: Path, title: str, sections: Sequence[Section], caveat: str) -> Path:
    """The caveat joins every caption and every CSV. Returns the folder of those."""
    folder = _tables_folder(page)
    for stale in folder.glob("*.csv"):
        stale.unlink()
    note = {"Caveat": caveat} if caveat else {}
    for exhibit in (exhibit for section in sections for exhibit in section.exhibits):
        columns = [as_text(column) for column in exhibit.columns]  # The matrix has users' labels for columns.
        rows = (dict(zip(columns, map(_for_csv, row), strict=True)) | note for row in exhibit.rows)
        write_spreadsheet(folder / f"{exhibit.name}.csv", [*columns, *note], rows)
    write_durably(folder / _SEAL, _fingerprint(folder))

    shown = [replace(each, exhibits=[_on_page(one, folder, caveat) for one in each.exhibits]) for each in sections]
    html = TEMPLATES.get_template("base.html").render(title=_labelled(title, caveat), sections=shown, embed=embed)
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    write_durably(page, html.replace("</style>", f"{style}</style>", 1).encode(errors="replace"))
    return folder


def _on_page(exhibit: Exhibit, folder: Path, caveat: str) -> Exhibit:
    return replace(
        exhibit,
        name=f"{quote(folder.name, errors='surrogateescape')}/{exhibit.name}",
        caption=_labelled(exhibit.caption, caveat),
        rows=exhibit.shown if isinstance(exhibit, Illustrated) else exhibit.rows,
    )


def _labelled(text: str, caveat: str) -> str:
    return f"{text} ({caveat})" if caveat else text


def _for_csv(cell: Cell) -> Cell:
    return printable(cell) if isinstance(cell, str) else cell  # A file's name need not be valid UTF-8.


def _tables_folder(page: Path) -> Path:
    """A new folder beside the page, or one whose CSV files are just as an earlier report left them."""
    folders = (page.with_name(f"{page.stem}-tables" + (f"-{number}" if number > 1 else "")) for number in count(1))
    return next(
        folder
        for folder in folders
        if not folder.exists() or ((folder / _SEAL).is_file() and (folder / _SEAL).read_bytes() == _fingerprint(folder))
    )


def _fingerprint(folder: Path) -> bytes:
    tables = [(path.name, path.read_bytes()) for path in sorted(folder.glob("*.csv"))]
    return hashlib.sha256(repr(tables).encode()).digest()
