"""The `.bank` file: a zip of `manifest.json` and `parts/<sha256>`. Nothing in it is ever unpacked by name."""

import zipfile
import zlib
from importlib.resources import files
from pathlib import Path

from edge_app import limits
from edge_app.bank.bank import Bank
from edge_app.bank.manifest import Part
from edge_app.errors import BankError
from edge_app.files import replacing

MANIFEST = "manifest.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OSError)


def open_bank(path: Path) -> Bank:
    """Open a bank file. Raises `BankError` if it is missing, not a bank, too large or holds anything unnamed."""
    try:
        if path.stat().st_size > limits.BANK_BYTES:
            raise BankError(f"{path} is over the limit of {limits.BANK_BYTES // limits.MEGABYTE} MB for a bank")
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise BankError(f"cannot open the bank {path}: {error.strerror}") from error
    except _DAMAGE as error:
        raise BankError(f"{path} is not a bank, or was cut short") from error

    def read(name: str, most_bytes: int) -> bytes:
        try:
            entry = archive.getinfo(name)
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without bound
                raise BankError(f"{path}: {name} is compressed in a way that banks never are")
            if entry.file_size > most_bytes:
                raise BankError(f"{path}: {name} unpacks to more than the {most_bytes} bytes allowed")
            with archive.open(name) as member:
                return member.read(most_bytes + 1)
        except KeyError as error:
            raise BankError(f"{path} is not a whole bank: it lacks {name}") from error
        except _DAMAGE as error:
            raise BankError(f"{path} is damaged: {error}") from error

    bank = Bank(read(MANIFEST, limits.MANIFEST_BYTES), lambda part: read(_member(part), part.size))
    if strays := set(archive.namelist()) - {MANIFEST, *map(_member, bank.manifest.parts())}:
        raise BankError(f"{path} holds a file that is no part of the bank: {min(strays)}")
    return bank


def write_bank(bank: Bank, path: Path) -> None:
    """Write a bank file. Members are sorted, undated and uncompressed, so one bank always gives the same bytes."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MANIFEST), bank.manifest_bytes)
        for part in bank.manifest.parts():
            archive.writestr(zipfile.ZipInfo(_member(part)), bank.read(part))


def _member(part: Part) -> str:
    return f"parts/{part.sha256}"


def practice_bank_path() -> Path:
    """The bank of simulated wood that ships for the demo, training and tests."""
    return Path(str(files("endgrain_models") / "practice.bank"))
