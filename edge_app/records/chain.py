"""Records as they are stored and carried: canonical JSON, its hash and a signature over that."""

import hashlib
from typing import Any, NamedTuple, TypeAlias

import msgspec

from edge_app.errors import LogError
from edge_app.files import UNREADABLE
from edge_app.records.entries import AnyEntry, Record

_DECODER = msgspec.json.Decoder(Record[AnyEntry])

Span: TypeAlias = tuple[int, int]
"""A first and a last sequence number."""


class Head(msgspec.Struct, frozen=True):
    """A place in the chain. Whoever holds one can tell later whether the log still leads to it."""

    sequence: int = 0
    hash: str = ""

    def __str__(self) -> str:
        return f"{self.sequence}:{self.hash}"

    def statement(self) -> bytes:
        """What the station signs."""
        return f"endgrain entry {self}".encode()


class Link(NamedTuple):
    """One row of the log, not yet checked."""

    sequence: int
    kind: str
    parent: int | None
    body: bytes
    signature: bytes

    @property
    def head(self) -> Head:
        return Head(self.sequence, hashlib.sha256(self.body).hexdigest())

    def record(self) -> Record[Any]:
        """Raises `LogError` if the body is not a record."""
        try:
            return decode_record(self.body)
        except UNREADABLE as error:
            raise LogError(f"entry {self.sequence} is damaged ({error}): run `endgrain log verify`") from error

    def record_if_readable(self) -> Record[Any] | None:
        try:
            return decode_record(self.body)
        except UNREADABLE:
            return None


def encode_record(record: Record[Any]) -> bytes:
    return msgspec.json.encode(record)


def decode_record(body: bytes) -> Record[Any]:
    return _DECODER.decode(body)
