"""The one CSV reader. It takes tables as spreadsheets save them, and its errors name the file and the line."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from edge_app import limits
from edge_app.errors import TableError

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 50


@dataclass(frozen=True)
class Row:
    """The cells of the columns asked for, trimmed. A column that the table lacks is empty."""

    source: str
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells[column]

    def need(self, column: str) -> str:
        """A cell that may not be empty."""
        if not self[column]:
            raise self.error(f"the '{column}' cell is empty")
        return self[column]

    def several(self, column: str) -> list[str]:
        """The values of a cell that holds several, parted by `;` or `|`."""
        return [value for part in self[column].replace("|", ";").split(";") if (value := part.strip())]

    def error(self, cause: str) -> TableError:
        return TableError(f"{self.source}, line {self.line}: {cause}")


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    return parse_table(read_content(path), str(path), required, optional)


def read_content(path: Path, limit: int = limits.TABLE_BYTES) -> bytes:
    """The bytes of a table, or `TableError` if they are out of reach or over the limit."""
    try:
        if path.stat().st_size > limit:
            raise TableError(f"{path} is over the limit of {limit // limits.MEGABYTE} MB")
        with path.open("rb") as file:
            return file.read(limit)
    except OSError as error:
        raise TableError(f"{path} cannot be read: {error.strerror}") from error


def parse_table(content: bytes, source: str, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under the first line that names every required column, in any case, spacing and order."""
    lines = _lines(content, source)
    header = _find_header(lines, required)
    if header is None:
        wanted = " and ".join(f"'{column}'" for column in required)
        raise TableError(f"{source} has no header line with the column{'s' * (len(required) > 1)} {wanted}")
    start, delimiter, keys = header
    columns = (*required, *optional)
    for column in columns:
        if keys.count(_key(column)) > 1:
            raise TableError(f"{source}, line {start + 1}: there are two columns named '{column}'")
    places = {column: keys.index(_key(column)) for column in columns if _key(column) in keys}
    blank = dict.fromkeys(columns, "")
    rows = []
    for line, cells in _records(lines, start + 1, delimiter, source):
        cells += [""] * (len(keys) - len(cells))
        row = Row(source, line, blank | {column: cells[place] for column, place in places.items()})
        if any(cells[len(keys) :]):
            raise row.error(f"more cells than the header has columns: put quotes around a cell with {delimiter!r}")
        rows.append(row)
    return rows


def has_columns(content: bytes, source: str, columns: Sequence[str]) -> bool:
    return _find_header(_lines(content, source), columns) is not None


def write_table(columns: Sequence[str], rows: Iterable[Iterable[str]]) -> bytes:
    """A table for the program's own use, which `parse_table` reads back unchanged."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *rows])
    return text.getvalue().encode()


def resolve_path(cell: str, table: Path) -> Path:
    """The file that a cell names, relative to its table. Backslashes part folders, as on Windows."""
    return table.parent / cell.replace("\\", "/")


def _lines(content: bytes, source: str) -> list[str]:
    try:
        return io.StringIO(content.decode("utf-8-sig"), newline="").readlines()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise TableError(f"{source}, line {line}: this is not UTF-8 text; save the file as 'CSV UTF-8'") from error


def _key(heading: str) -> str:
    return re.sub(r"[^\w#]|_", "", heading).casefold()


def _find_header(lines: list[str], required: Sequence[str]) -> tuple[int, str, list[str]] | None:
    """Where the header is, its delimiter and its columns. Titles and Excel's `sep=` line lie above it."""
    wanted = {_key(column) for column in required}
    for index, line in enumerate(islice(lines, _LINES_ABOVE_HEADER)):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))
            keys = [_key(cell) for cell in cells]
            if wanted <= set(keys):
                return index, delimiter, keys
    return None


def _records(lines: list[str], start: int, delimiter: str, source: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the number of its first line."""
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for record in reader:
            if any(cells := [cell.strip() for cell in record]):
                yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise TableError(f"{source}, line {line}: check the quotation marks in this row ({error})") from error
