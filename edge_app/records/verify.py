"""Checking entries and their images against the keys that are trusted."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from edge_app.errors import LogError
from edge_app.records.chain import Head, Link, Span
from edge_app.records.entries import Archival, Captured, Record, Restoration
from edge_app.records.history import NEWEST, History
from edge_app.records.images import Images
from edge_app.records.keys import fingerprint, signed_by
from edge_app.records.log import Log


@dataclass
class Verification:
    entries: int = 0
    images: int = 0
    archived: int = 0
    """Captures whose image is elsewhere, and so was not checked."""
    head: Head = field(default_factory=Head)
    keys: set[str] = field(default_factory=set)
    """The public keys that signed entries."""
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """A sentence for each fault, in the log's order."""


class Verifier:
    """Checks runs of entries, fed to it in order. It goes on past a fault, so one lost image hides nothing else."""

    def __init__(self, trusted: Collection[str]) -> None:
        self.verification = Verification()
        self._trusted = set(trusted)
        self._last_valid: Head | None = None

    def check(
        self, links: Iterable[Link], spans: Iterable[Span], images: Images | None, archived: Callable[[int, str], bool]
    ) -> None:
        """Check `links` against the rising `spans` that they should fill, and their pictures if given `images`."""
        faults, pending = self.verification.faults, iter(links)
        link = next(pending, None)
        for expected, last in spans:
            while link and link.sequence <= last:
                if link.sequence < expected:
                    faults.append(f"entry {link.sequence} is out of order or does not belong")
                else:
                    if link.sequence > expected:
                        faults.append(missing(expected, link.sequence - 1))
                    expected = link.sequence + 1
                    if (record := self._check_link(link)) and images and isinstance(record.entry, Captured):
                        self._check_image(record, images, archived)
                link = next(pending, None)
            if expected <= last:
                faults.append(missing(expected, last))
        if link:
            faults.append(f"entry {link.sequence} is out of order or does not belong")

    def _check_link(self, link: Link) -> Record[Any] | None:
        """Check one entry's signature, key and link to the entry before. Returns its record if that is genuine."""
        verification, head, before = self.verification, link.head, self._last_valid
        faults = verification.faults
        verification.entries += 1
        verification.head, self._last_valid = head, None
        record = _signed_record(link, head)
        if record and record.sequence != link.sequence:
            faults.append(f"entry {link.sequence} is out of order: it was written as entry {record.sequence}")
            return None
        if record is None or (record.entry.kind(), record.parent) != (link.kind, link.parent):
            faults.append(f"entry {link.sequence} has been altered")
            return None
        verification.keys.add(record.key)
        if record.key not in self._trusted:
            self._trusted.add(record.key)  # so that the key is reported only once
            faults.append(
                f"entry {link.sequence} is signed by the key {fingerprint(record.key)}, which is not trusted there"
            )
        elif before and before.sequence == link.sequence - 1 and before.hash != record.previous:
            faults.append(f"entry {before.sequence} is not the one that entry {link.sequence} was written after")
        self._last_valid = head
        self._note_transfer(record)
        return record

    def _note_transfer(self, record: Record[Any]) -> None:
        when = f"Entry {record.sequence}, {record.time:%Y-%m-%d}"
        match record.entry:
            case Archival(through=through, destination=destination):
                self.verification.notes.append(f"{when}: images up to entry {through} were archived to {destination}.")
            case Restoration(earlier_keys=earlier_keys, source=source):
                self._trusted -= set(earlier_keys)  # whoever finds the old card must not be able to go on with it
                self.verification.notes.append(f"{when}: the entries before it were restored from {source}.")

    def _check_image(self, capture: Record[Captured], images: Images, archived: Callable[[int, str], bool]) -> None:
        digest = capture.entry.image
        if not images.has(digest):
            if archived(capture.sequence, digest):
                self.verification.archived += 1
            else:
                self.verification.faults.append(f"entry {capture.sequence}: image {digest} is missing")
            return
        try:
            images.png(digest)
            self.verification.images += 1
        except LogError as error:
            self.verification.faults.append(f"entry {capture.sequence}: {error}")


def verify_log(log: Log, *, keys: Collection[str] = (), witnesses: Iterable[Head] = ()) -> Verification:
    """Check every entry and image, and that the log still holds each of the `witnesses` from backups and reports."""
    known = [log.mark(), *witnesses]  # read before the head, which another writer may advance
    last = log.head().sequence
    verifier = Verifier(vouched_keys(log, {log.key.public, *keys}))
    verifier.check(log.links_in([(-NEWEST, last)]), [(1, last)], log.images, log.archived())
    faults = verifier.verification.faults
    for head in known:
        if (link := log.link(head.sequence)) and link.head != head:
            faults.append(f"entry {head.sequence} differs from the one that was there before ({head})")
    if (reached := max(head.sequence for head in known)) > last:
        faults.append(f"{missing(last + 1, reached)}: the end of the log has been cut off")
    return verifier.verification


def vouched_keys(history: History, trusted: Collection[str]) -> set[str]:
    """Return the trusted keys, and those that one of them vouched for when it restored a backup."""
    keys = set(trusted)
    for link in reversed(history.links_of_kind(Restoration)):
        record = _signed_record(link, link.head)
        if record and record.key in keys and isinstance(record.entry, Restoration):
            keys.update(record.entry.earlier_keys)
    return keys


def missing(first: int, last: int) -> str:
    return f"entry {first} is missing" if first == last else f"entries {first} to {last} are missing"


def _signed_record(link: Link, head: Head) -> Record[Any] | None:
    """Return the link's record if the key that it names did sign it, else None."""
    record = link.record_if_readable()
    if record and signed_by(record.key, link.signature, Head(record.sequence, head.hash).statement()):
        return record
    return None
