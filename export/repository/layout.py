"""Where a repository's files lie, and reading them by following hashes down from its timestamp.

    root.json                             the newest root, to hand to new stations
    metadata/N.root.json, N.targets.json, N.snapshot.json, timestamp.json
    targets/channels/HASH.NAME.json       a channel's releases
    targets/parts/HASH.HASH               manifests and parts

Only `timestamp.json` and `root.json` are ever replaced, so a station that syncs during a publication sees one state.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tuf.api.exceptions import RepositoryError
from tuf.api.metadata import Metadata, MetaFile, Snapshot, Targets, Timestamp  # type: ignore[attr-defined]

from edge_app.bank.bank import Bank
from edge_app.errors import SyncError
from edge_app.installed.releases import Channel, Release, decode_channel, part_target


@dataclass(frozen=True)
class Contents:
    snapshot: Metadata[Snapshot]
    targets: Metadata[Targets]
    channels: dict[str, Channel]


@dataclass(frozen=True)
class Layout:
    folder: Path

    @property
    def root_file(self) -> Path:
        return self.folder / "root.json"

    def metadata(self, role: str, version: int | None = None) -> Path:
        return self.folder / "metadata" / (f"{version}.{role}.json" if version else f"{role}.json")

    def target(self, name: str, sha256: str) -> Path:
        path = PurePosixPath(name)
        return self.folder / "targets" / path.with_name(f"{sha256}.{path.name}")

    def require(self) -> None:
        if not self.metadata("root", 1).is_file():
            raise SyncError(f"{self.folder} is not a repository of banks: make one with `endgrain-lab repo init`")

    def contents(self, timestamp: Timestamp) -> Contents:
        """Read everything that a timestamp pins by hash. Signatures are the caller's to check."""
        with self.reading():
            snapshot = Metadata[Snapshot].from_bytes(self._pinned("snapshot", timestamp.snapshot_meta))
            targets = Metadata[Targets].from_bytes(self._pinned("targets", snapshot.signed.meta["targets.json"]))
            channels = {}
            for name, target in targets.signed.targets.items():
                if name.startswith("channels/"):
                    content = self.target(name, target.hashes["sha256"]).read_bytes()
                    target.verify_length_and_hashes(content)
                    channels[PurePosixPath(name).stem] = decode_channel(content)
        return Contents(snapshot, targets, channels)

    def bank(self, release: Release) -> Bank:
        stored = Bank(
            self.target(part_target(release.manifest), release.bank).read_bytes(),
            lambda part: self.target(part_target(part), part.sha256).read_bytes(),
        )
        if stored.hash != release.bank:
            raise SyncError(
                f"{self.folder} has been altered: the manifest of {release.bank[:12]} is not the one published"
            )
        return stored

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, RepositoryError) as error:
            raise SyncError(f"{self.folder} is incomplete, out of date or has been altered: {error}") from error

    def _pinned(self, role: str, pin: MetaFile) -> bytes:
        content = self.metadata(role, pin.version).read_bytes()
        pin.verify_length_and_hashes(content)
        return content


def read_channels(folder: Path) -> dict[str, Channel]:
    """Each channel's releases, oldest first. Raises `SyncError` if the folder is not a whole repository."""
    layout = Layout(folder)
    layout.require()
    with layout.reading():
        timestamp = Metadata[Timestamp].from_bytes(layout.metadata("timestamp").read_bytes())
    return layout.contents(timestamp.signed).channels
