"""Backing up, archiving and restoring. An archive is a backup after which the station deletes its own images."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from edge_app.errors import BankError, EndgrainError, LogError
from edge_app.files import make_folder, write_durably
from edge_app.installed.banks import InstalledBanks
from edge_app.installed.store import BankStore
from edge_app.limits import MEGABYTE
from edge_app.records.bundle import Bundle, write_bundle
from edge_app.records.cases import Query
from edge_app.records.chain import Head, Span
from edge_app.records.copies import Copy, copy_folder, piece_path, pieces_in
from edge_app.records.enrolments import back_up_enrolments, restore_enrolments
from edge_app.records.entries import Archival, Restoration, Specimen, storable
from edge_app.records.keys import public_pem
from edge_app.records.listing import import_links
from edge_app.records.log import Log
from edge_app.records.verify import Verification

PIECE_BYTES = 500 * MEGABYTE
"""The size of a piece: FAT32 takes no file over 4 GB, and an interrupted copy keeps its finished pieces."""
PIECE_ENTRIES = 20_000


@dataclass
class Copied:
    folder: Path
    entries: int = 0
    freed_images: int = 0
    freed_bytes: int = 0
    problems: list[str] = field(default_factory=list)
    """A sentence for each thing that the station no longer has. Everything else was copied."""


def require_other_disk(log: Log, drive: Path) -> None:
    """Raise `LogError` if `drive` is on the station's own disk, as the mount point of an unplugged drive is."""
    if drive.is_dir() and drive.stat().st_dev in (log.folder.stat().st_dev, Path("/").stat().st_dev):
        raise LogError(f"{drive} is on the station's own disk: is the drive mounted?")


def back_up(log: Log, banks: InstalledBanks, drive: Path) -> Copied:
    """Copy the entries, images, banks and enrolments that the drive lacks and read them back, or raise `LogError`."""
    if not drive.is_dir():
        raise LogError(f"there is no folder {drive}: is the drive mounted?")
    copied = Copied(copy_folder(drive, log.key.public))
    try:
        make_folder(copied.folder)
        with FileLock(log.folder / "copying.lock"):
            for abandoned in copied.folder.rglob(".*.partial"):
                abandoned.unlink()
            _copy_entries(log, copied)
            copied.problems += _copy_banks(log.cited_banks(), banks, BankStore(copied.folder))
            write_durably(copied.folder / "station.pem", public_pem(log.key.public))
            try:
                copied.problems += back_up_enrolments(banks, log.key, copied.folder)
            except BankError as error:  # must not keep an archive from freeing a full card
                copied.problems.append(f"local enrolments were not backed up: {error}")
    except OSError as error:
        raise LogError(f"cannot write to {drive}: {error.strerror}") from error
    return copied


def backed_up_head(log: Log, drive: Path) -> Head:
    """The last entry that this station copied to the drive."""
    pieces = pieces_in(copy_folder(drive, log.key.public))
    return Bundle(pieces[max(pieces)]).index.last if pieces else Head()


def archive(log: Log, banks: InstalledBanks, drive: Path, keep_since: datetime | None = None) -> Copied:
    """Back up, then delete the station's images that read back intact from the drive. Entries always stay."""
    through = _last_to_archive(log, keep_since)
    copied = back_up(log, banks, drive)
    archived = log.archived()
    due = [
        (capture, image)
        for capture, image in log.images_between(1, through)
        if log.images.has(image) or not archived(capture, image)
    ]
    verified = _verified_images(copied.folder, [capture for capture, _ in due])
    images = {image for _, image in due}
    still_needed = {image for _, image in log.images_between(through + 1, log.head().sequence)}
    if not (to_free := (images & verified) - still_needed):
        return copied
    entry = Archival(through, storable(str(copied.folder.absolute())), tuple(sorted(images - verified)))
    try:
        log.append(entry, shift=None)
    except LogError:  # too full even for this entry, so free first; if killed in between, a second run repairs it
        _free(log, to_free, copied)
        log.append(entry, shift=None)
    _free(log, to_free, copied)
    return copied


def restore(
    log: Log, banks: InstalledBanks, copy: Copy, keys: Collection[str], *, despite_faults: bool = False
) -> Verification:
    """Fill an empty log from a backup, or raise `LogError` and add nothing. The chain goes on under this log's key."""
    _require_empty(log)
    if not copy.path.is_dir():
        raise LogError(f"{copy.path} is a single bundle: give the backup's folder")
    verification = copy.verify(keys)
    if verification.faults and not (despite_faults and verification.entries):
        raise LogError(f"{copy.path} does not verify: {verification.faults[0]}")
    source = BankStore(copy.path)
    verification.faults += _copy_banks(source.hashes(), source, banks)
    with log.writing(None) as writer:
        _require_empty(log)
        import_links(log, copy.links())
        archived = log.archived()
        for capture, image in log.images_between(1, log.head().sequence):
            if not archived(capture, image) and (png := _intact_png(copy, image)):
                log.images.keep_png(png)
        writer.head = max(log.head(), writer.head, key=lambda head: head.sequence)
        earlier = {copy.index.key, *copy.index.earlier_keys} - {log.key.public}
        writer.add(Restoration(tuple(sorted(earlier)), storable(str(copy.path.absolute()))))
    try:
        verification.faults += restore_enrolments(copy.path, copy.index.key, banks)
    except EndgrainError as error:
        verification.faults.append(f"local enrolments were not restored: {error}")
    return verification


def _copy_entries(log: Log, copied: Copied) -> None:
    last = backed_up_head(log, copied.folder.parent)
    if last.sequence and ((link := log.link(last.sequence)) is None or link.head != last):
        raise LogError(
            f"the log no longer has entry {last.sequence} as it is in {copied.folder}, which is left untouched: "
            "run `endgrain log verify`, and back up to another folder"
        )
    for gap in _uncopied_spans(pieces_in(copied.folder), log.head().sequence):
        for span in _split_into_pieces(log, *gap):
            path = piece_path(copied.folder, span)
            index = write_bundle(log, [span], path)
            try:
                Bundle(path).read_back()
            except LogError:
                path.unlink()
                raise
            copied.entries += span[1] - span[0] + 1
            copied.problems += index.losses()


def _uncopied_spans(pieces: Collection[Span], last: int) -> Iterator[Span]:
    reached = 0
    for first, end in (*pieces, (last + 1, last)):
        if first > reached + 1:
            yield reached + 1, first - 1
        reached = end


def _split_into_pieces(log: Log, first: int, last: int) -> Iterator[Span]:
    size = 0
    for capture, image in log.images_between(first, last):
        if size > PIECE_BYTES or capture - first >= PIECE_ENTRIES:
            yield first, capture - 1
            first, size = capture, 0
        with suppress(OSError):
            size += log.images.path(image).stat().st_size
    yield first, last


def _copy_banks(hashes: Collection[str], source: BankStore, destination: BankStore) -> list[str]:
    """Copy the banks that `destination` lacks. One that fails does not stop the rest; its error is returned."""
    problems = []
    for bank_hash in sorted(set(hashes) - set(destination.hashes())):
        try:
            destination.keep(source.get(bank_hash))
        except BankError as error:
            problems.append(str(error))
    return problems


def _last_to_archive(log: Log, keep_since: datetime | None) -> int:
    kept = log.matching(Specimen, Query(since=keep_since))[-1:] if keep_since else []
    if consignment := log.open_consignment():
        kept.append(consignment.sequence)
    return min(kept, default=log.head().sequence + 1) - 1


def _verified_images(folder: Path, captures: list[int]) -> set[str]:
    """Return the images that read back intact from the pieces that hold these captures, however old those are."""
    verified: set[str] = set()
    for (first, last), path in pieces_in(folder).items():
        if bisect_left(captures, first) < bisect_right(captures, last):
            try:
                bundle = Bundle(path)
                bundle.read_back()
            except LogError as error:
                raise LogError(f"{error}. Nothing was freed: move {path} away, or use another drive") from error
            verified.update(bundle.image_hashes())
    return verified


def _free(log: Log, images: set[str], copied: Copied) -> None:
    for path in map(log.images.path, filter(log.images.has, images)):
        copied.freed_bytes += path.stat().st_size
        copied.freed_images += 1
        path.unlink()


def _intact_png(copy: Copy, image: str) -> bytes | None:
    try:
        return copy.png(image)
    except LogError:  # verification has already reported it
        return None


def _require_empty(log: Log) -> None:
    if log.head().sequence:
        raise LogError(f"this station has records of its own: move {log.folder} away to keep them, then restore")
