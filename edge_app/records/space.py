"""Room left for evidence."""

import shutil
from pathlib import Path

import msgspec

from edge_app.limits import MEGABYTE
from edge_app.text import Message

LOW_BYTES = 1_000 * MEGABYTE
"""Some five hundred captures: time enough to fetch a USB drive."""


class Space(msgspec.Struct, frozen=True):
    free_bytes: int
    total_bytes: int

    @property
    def warning(self) -> Message | None:
        if self.free_bytes >= LOW_BYTES:
            return None
        return Message(
            "Only {megabytes} MB is left for records. Move old pictures to a USB drive with: endgrain log archive",
            {"megabytes": str(self.free_bytes // MEGABYTE)},
        )


def disk_space(folder: Path) -> Space:
    """Of the disk that holds, or would hold, the folder."""
    usage = shutil.disk_usage(next(path for path in (folder, *folder.absolute().parents) if path.exists()))
    return Space(usage.free, usage.total)
