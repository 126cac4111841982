"""The CSV that `endgrain identify --batch` takes."""

from dataclasses import dataclass
from pathlib import Path

from edge_app.errors import TableError
from edge_app.tables import Row, read_table, resolve_path
from edge_app.taxonomy.declared import Declaration
from edge_app.taxonomy.spelling import fold


@dataclass(frozen=True)
class BatchItem:
    """The pictures of one specimen, which give one finding."""

    paths: tuple[Path, ...]
    declaration: Declaration
    specimen: str | None


def read_batch(path: Path) -> list[BatchItem]:
    """Return one item for each specimen, in order of first appearance. A row without one is an item of its own."""
    groups: dict[str | int, list[Row]] = {}
    for row in read_table(path, ["path"], ["declared", "specimen", "origin", "form"]):
        groups.setdefault(row["specimen"] or row.line, []).append(row)
    if not groups:
        raise TableError(f"{path} lists no images")
    return [
        BatchItem(
            paths=tuple(resolve_path(row.need("path"), path) for row in rows),
            declaration=Declaration(
                names=_agreed(rows, "declared"),
                origins=_agreed(rows, "origin"),
                form="; ".join(_agreed(rows, "form")) or None,
            ),
            specimen=rows[0]["specimen"] or None,
        )
        for rows in groups.values()
    ]


def _agreed(rows: list[Row], column: str) -> tuple[str, ...]:
    """Return the values that a specimen's rows give in a column. Rows may leave it empty, but may not differ."""
    filled = [row for row in rows if row.several(column)]
    for row in filled[1:]:
        if set(map(fold, row.several(column))) != set(map(fold, filled[0].several(column))):
            raise row.error(
                f"specimen '{row['specimen']}' has {column} '{row[column]}' here "
                f"but '{filled[0][column]}' on line {filled[0].line}"
            )
    return tuple(filled[0].several(column)) if filled else ()
