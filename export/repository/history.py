"""What a repository has published and withdrawn. Needs no keys, and takes the folder to be the laboratory's own."""

from pathlib import Path

from tuf.api.metadata import Metadata, Timestamp  # type: ignore[attr-defined]

from edge_app.installed.releases import Channel, Release
from export.repository.layout import Layout


def read_channels(folder: Path) -> dict[str, Channel]:
    """Each channel's releases, oldest first. Raises `SyncError` if the folder is not a whole repository."""
    layout = Layout(folder)
    layout.require()
    with layout.reading():
        timestamp = Metadata[Timestamp].from_bytes(layout.metadata("timestamp").read_bytes())
    return layout.contents(timestamp.signed).channels


def withdrawn_banks(folder: Path) -> dict[str, Release]:
    """The hash of each bank withdrawn from any channel, with the release that withdrew it.

    The hashes are those of banks as published. For a station with local enrolments, compare `Installation.bank`.
    """
    return {
        bank: release for channel in read_channels(folder).values() for bank, release in channel.withdrawn().items()
    }
