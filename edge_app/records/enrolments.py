"""A backup's copy of the references enrolled at a station, which no laboratory could supply again."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from edge_app.errors import LogError
from edge_app.files import UNREADABLE, decode_versioned, write_durably
from edge_app.installed.banks import InstalledBanks
from edge_app.installed.state import Enrolment, KeptImage
from edge_app.installed.store import BankStore
from edge_app.records.keys import StationKey, signed_by

_FORMAT = 1
_FILE = "enrolments.json"
_STATEMENT = b"endgrain enrolments "


class _Enrolled(msgspec.Struct):
    bank: str
    """The hash of the installed bank that the enrolments were added to."""
    enrolments: tuple[Enrolment, ...]


class _Signed(msgspec.Struct):
    content: msgspec.Raw
    signature: bytes
    version: int = _FORMAT


def back_up_enrolments(banks: InstalledBanks, key: StationKey, folder: Path) -> list[str]:
    """Copy the enrolments, with their images and bank, to a backup. Returns a sentence for each image lost."""
    state = banks.state()
    if not (state.current and state.enrolments):
        return []
    problems = []
    for image in (image for enrolment in state.enrolments for image in enrolment.images):
        if not _backup_path(folder, image).exists():
            problems += _copy_image(image, banks.folder / image.file, _backup_path(folder, image))
    BankStore(folder).keep(banks.get(state.current.bank))
    content = msgspec.json.encode(_Enrolled(state.current.bank, state.enrolments))
    write_durably(folder / _FILE, msgspec.json.encode(_Signed(msgspec.Raw(content), key.sign(_STATEMENT + content))))
    return problems


def restore_enrolments(folder: Path, key: str, banks: InstalledBanks) -> list[str]:
    """Add a backup's enrolments to this station's bank. Returns a sentence for each image lost.

    A station with no bank gets the one that they were added to, which serves unsigned until a sync.
    """
    if not (folder / _FILE).exists():
        return []
    enrolled, problems = _read_signed(folder / _FILE, key), []
    if banks.state().current is None:
        banks.install(banks.get(enrolled.bank))
    with banks.writing():
        for image in (image for enrolment in enrolled.enrolments for image in enrolment.images):
            problems += _copy_image(image, _backup_path(folder, image), banks.folder / image.file)
        state = banks.state()
        known = {(each.enrolled, each.images) for each in state.enrolments}
        both = (*(each for each in enrolled.enrolments if (each.enrolled, each.images) not in known), *state.enrolments)
        banks.rebuild(replace(state, enrolments=tuple(replace(each, number=n) for n, each in enumerate(both, 1))))
    return problems


def _read_signed(path: Path, key: str) -> _Enrolled:
    with suppress(*UNREADABLE):
        signed = decode_versioned(path.read_bytes(), _Signed, _FORMAT, LogError, str(path), key="version")
        if signed_by(key, signed.signature, _STATEMENT + bytes(signed.content)):
            return msgspec.json.decode(signed.content, type=_Enrolled)
    raise LogError(f"{path} is damaged or altered")


def _digest(image: KeptImage) -> str:
    """Return the hash in an image's path, or "" for a malformed path, so nothing is written outside the folder."""
    named = re.fullmatch("images/([0-9a-f]{64})/[^/\0]+", image.file)
    return named[1] if named else ""


def _backup_path(folder: Path, image: KeptImage) -> Path:
    """Return where a backup keeps an image: under its hash alone, since a USB drive refuses some file names."""
    return folder / "enrolled" / _digest(image)


def _copy_image(image: KeptImage, source: Path, destination: Path) -> list[str]:
    """Copy an image if its hash is right. Returns the problem, if there is one."""
    content = b""
    with suppress(OSError):
        content = source.read_bytes()
    if not content or hashlib.sha256(content).hexdigest() != _digest(image):
        return [f"the enrolled picture {image.file} is missing or altered"]
    write_durably(destination, content)
    return []
