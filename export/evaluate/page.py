"""The report as files: a page, and a folder of its tables that never writes over a user's own."""

import hashlib
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from edge_app.files import write_durably
from export.reporting import Section, write_report

_SEAL = ".endgrain-tables"


def write_page(page: Path, title: str, sections: Sequence[Section], caveat: str) -> Path:
    """Returns the folder of the CSV files."""
    folder = _tables_folder(page)
    for stale in folder.glob("*.csv"):
        stale.unlink()
    write_report(page, title, sections, caveat, folder)
    write_durably(folder / _SEAL, _fingerprint(folder))
    return folder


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
