"""Every bank that a station has used, by hash. They share parts, and none is removed: any record can be replayed."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from edge_app.bank.bank import Bank
from edge_app.bank.manifest import Part
from edge_app.errors import BankError
from edge_app.files import make_folder, write_durably


class BankStore:
    """Banks by hash, safe to share between threads and processes. Reading takes no lock and creates nothing."""

    def __init__(self, home: Path) -> None:
        self.folder = home / "banks"
        self._parts = self.folder / "parts"
        self._manifests = self.folder / "manifests"

    def get(self, bank_hash: str) -> Bank:
        """Return the bank with this hash. Raises `BankError` if this station does not have it."""
        path = self._manifests / bank_hash
        if not re.fullmatch("[0-9a-f]{64}", bank_hash) or not path.is_file():
            raise BankError(f"this station does not have the bank {bank_hash[:12]}")
        bank = Bank(path.read_bytes(), self._fetch)
        if bank.hash != bank_hash:
            raise BankError(f"the stored bank {bank_hash[:12]} is damaged: sync or install it again")
        return bank

    def keep(self, bank: Bank) -> None:
        """Store a bank that a record is about to cite. Costs one `stat` if it is already there."""
        if not (self._manifests / bank.hash).exists():
            with self.writing():
                self._store(bank)

    def hashes(self) -> list[str]:
        return sorted(path.name for path in self._manifests.glob("[!.]*"))

    def complete(self, prefix: str) -> str:
        """Return the one stored hash that starts with `prefix`. Raises `BankError` for none or several."""
        matches = [bank_hash for bank_hash in self.hashes() if bank_hash.startswith(prefix.lower())]
        if len(matches) != 1:
            raise BankError(f"{len(matches)} of this station's banks start with {prefix}: see `endgrain bank list`")
        return matches[0]

    def intact_part(self, part: Part) -> bytes | None:
        """A part's content, if it is here and undamaged."""
        return read_if_sound(self._parts / part.sha256, part)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Lock out other writers. The lock is the operating system's, so a killed writer leaves none behind."""
        from filelock import FileLock  # slow to import, and identification seldom writes

        try:
            make_folder(self.folder)
            with FileLock(self.folder / "lock"):
                for abandoned in self.folder.rglob(".*.partial"):
                    abandoned.unlink()
                yield
        except OSError as error:
            raise BankError(f"cannot write to {self.folder}: {error.strerror}") from error

    def _store(self, bank: Bank) -> None:
        """Write a bank's missing or damaged parts, and last its manifest, which marks the bank as complete."""
        for part in bank.manifest.parts():
            if self.intact_part(part) is None:
                write_durably(self._parts / part.sha256, bank.read(part))
        write_durably(self._manifests / bank.hash, bank.manifest_bytes)

    def _fetch(self, part: Part) -> bytes:
        try:
            return (self._parts / part.sha256).read_bytes()
        except OSError as error:
            raise BankError(
                f"part {part.sha256[:12]} of the bank cannot be read ({error.strerror}): sync or install it again"
            ) from error


def read_if_sound(path: Path, part: Part) -> bytes | None:
    """Return a file's content if it has the part's size and hash, else None."""
    with suppress(OSError):
        if path.stat().st_size == part.size and Part.of(content := path.read_bytes()) == part:
            return content
    return None
