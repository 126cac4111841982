"""How the last sync went, stored for the console. Light to import."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path

import msgspec

from edge_app.errors import SyncError
from edge_app.files import write_durably
from edge_app.text import Message


class Cause(StrEnum):
    NO_NETWORK = "no_network"
    """The source is out of reach, or a download broke off or stalled."""
    WRONG_CLOCK = "wrong_clock"
    EXPIRED = "expired"
    UNTRUSTED = "untrusted"
    """A signature, certificate, hash, length or version was wrong."""
    BAD_BANK = "bad_bank"
    DISK = "disk"
    SETTINGS = "settings"


class SyncFailure(SyncError):
    def __init__(self, cause: Cause, message: Message) -> None:
        super().__init__(str(message))
        self.cause = cause
        self.message = message


class SyncStatus(msgspec.Struct, frozen=True, kw_only=True):
    version: int = 1
    last_attempt: datetime | None = None
    last_success: datetime | None = None
    cause: Cause | None = None
    """Why the last attempt failed; None if it did not."""
    message: Message | None = None
    """One sentence on the last attempt, whether it failed or not."""


def sync_folder_of(home: Path) -> Path:
    return home / "sync"


def read_status(home: Path) -> SyncStatus:
    """Return how the last sync went. Never raises: with no readable status, the station has not tried yet."""
    try:
        return msgspec.json.decode((sync_folder_of(home) / "status.json").read_bytes(), type=SyncStatus)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return SyncStatus()


def write_status(status: SyncStatus, home: Path) -> None:
    write_durably(sync_folder_of(home) / "status.json", msgspec.json.encode(status))
