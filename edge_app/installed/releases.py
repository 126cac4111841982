"""What a laboratory has published on a channel, and the names of a repository's targets."""

import re
from datetime import datetime

import msgspec

from edge_app.bank.manifest import Part
from edge_app.errors import SyncError, UsageError
from edge_app.files import UNREADABLE, decode_versioned

CHANNEL_FORMAT = 1


class Release(msgspec.Struct, frozen=True, kw_only=True):
    channel: str
    number: int
    """Counts from 1 on each channel."""
    manifest: Part
    name: str
    published: datetime
    note: str = ""

    @property
    def bank(self) -> str:
        """The bank's hash."""
        return self.manifest.sha256


class Channel(msgspec.Struct, frozen=True):
    releases: tuple[Release, ...] = ()
    """Oldest first. Stations install the last."""
    format: int = CHANNEL_FORMAT

    def withdrawn(self) -> dict[str, Release]:
        """Each withdrawn bank's hash, with the release that withdrew it by going back to an earlier bank."""
        in_force: list[str] = []
        withdrawn: dict[str, Release] = {}
        for release in self.releases:
            if release.bank in in_force:
                while in_force[-1] != release.bank:
                    withdrawn[in_force.pop()] = release
            else:
                in_force.append(release.bank)
                withdrawn.pop(release.bank, None)
        return withdrawn


def decode_channel(content: bytes) -> Channel:
    try:
        return decode_versioned(content, Channel, CHANNEL_FORMAT, SyncError, "the channel")
    except UNREADABLE as error:
        raise SyncError(f"the channel's list of releases is malformed: {error}") from error


def channel_target(name: str) -> str:
    """Return the path of a channel's list of releases in a repository. Raises `UsageError` for a bad name."""
    if not re.fullmatch("[a-z0-9][a-z0-9_-]{0,39}", name):
        raise UsageError(f"a channel's name is up to 40 lower-case letters, digits, - and _, such as stable: {name!r}")
    return f"channels/{name}.json"


def part_target(part: Part) -> str:
    return f"parts/{part.sha256}"
