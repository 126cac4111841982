"""The hash chain: each record is stored as canonical JSON, with a signature over its number and hash."""

import hashlib
from typing import Any, NamedTuple, TypeAlias

import msgspec

from edge_app.errors import LogError
from edge_app.files import UNREADABLE
from edge_app.records.entries import AnyEntry, Record

decode_record = msgspec.json.Decoder(Record[AnyEntry]).decode

Span: TypeAlias = tuple[int, int]
"""A first and a last sequence number."""


class Head(msgspec.Struct, frozen=True):
    """An entry's number and hash. Whoever holds one can tell later whether the log up to that entry has changed."""

    sequence: int = 0
    hash: str = ""

    def __str__(self) -> str:
        return f"{self.sequence}:{self.hash}"

    def statement(self) -> bytes:
        """Return the bytes that the station signs for this entry."""
        return f"endgrain entry {self}".encode()


class Link(NamedTuple):
    """One stored row of the log, not yet decoded or verified."""

    sequence: int
    kind: str
    parent: int | None
    body: bytes
    signature: bytes

    @property
    def head(self) -> Head:
        return Head(self.sequence, hashlib.sha256(self.body).hexdigest())

    def record(self) -> Record[Any]:
        """Decode the body. Raises `LogError` if it is not a record."""
        try:
            return decode_record(self.body)
        except UNREADABLE as error:
            raise LogError(f"entry {self.sequence} is damaged ({error}): run `endgrain log verify`") from error

    def record_if_readable(self) -> Record[Any] | None:
        try:
            return decode_record(self.body)
        except UNREADABLE:
            return None
