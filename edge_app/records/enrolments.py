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
_LIST = "enrolments.json"
_STATEMENT = b"endgrain enrolments "


class _Enrolled(msgspec.Struct):
    bank: str
    """The one that they lie on."""
    enrolments: tuple[Enrolment, ...]


class _Signed(msgspec.Struct):
    content: msgspec.Raw
    signature: bytes
    version: int = _FORMAT


def back_up_enrolments(banks: InstalledBanks, key: StationKey, folder: Path) -> list[str]:
    """Returns what could not be copied."""
    state, problems = banks.state(), []
    if not (state.current and state.enrolments):
        return []
    for image in (image for enrolment in state.enrolments for image in enrolment.images):
        if not _place(folder, image).exists():
            if content := _sound(banks.folder / image.file, image):
                write_durably(_place(folder, image), content)
            else:
                problems.append(_lost(image))
    BankStore(folder).keep(banks.get(state.current.bank))
    content = msgspec.json.encode(_Enrolled(state.current.bank, state.enrolments))
    write_durably(folder / _LIST, msgspec.json.encode(_Signed(msgspec.Raw(content), key.sign(_STATEMENT + content))))
    return problems


def restore_enrolments(folder: Path, key: str, banks: InstalledBanks) -> list[str]:
    """Adds them to this station's bank. Without one, the bank that they lay on serves, unsigned, until a sync."""
    if not (folder / _LIST).exists():
        return []
    enrolled, problems = _read(folder / _LIST, key), []
    if banks.state().current is None:
        banks.install(banks.get(enrolled.bank))
    with banks.writing():
        for image in (image for enrolment in enrolled.enrolments for image in enrolment.images):
            if content := _sound(_place(folder, image), image):
                write_durably(banks.folder / image.file, content)
            else:
                problems.append(_lost(image))
        state = banks.state()
        known = {(each.enrolled, each.images) for each in state.enrolments}
        both = (*(each for each in enrolled.enrolments if (each.enrolled, each.images) not in known), *state.enrolments)
        banks.rebuild(replace(state, enrolments=tuple(replace(each, number=n) for n, each in enumerate(both, 1))))
    return problems


def _read(path: Path, key: str) -> _Enrolled:
    with suppress(*UNREADABLE):
        signed = decode_versioned(path.read_bytes(), _Signed, _FORMAT, LogError, str(path), key="version")
        if signed_by(key, signed.signature, _STATEMENT + bytes(signed.content)):
            return msgspec.json.decode(signed.content, type=_Enrolled)
    raise LogError(f"{path} is damaged or altered")


def _digest(image: KeptImage) -> str:
    """Empty unless the file is named as a station names them, so that nothing is written outside its folder."""
    named = re.fullmatch("images/([0-9a-f]{64})/[^/\0]+", image.file)
    return named[1] if named else ""


def _place(folder: Path, image: KeptImage) -> Path:
    """By hash alone: a USB drive refuses some names."""
    return folder / "enrolled" / _digest(image)


def _sound(path: Path, image: KeptImage) -> bytes | None:
    with suppress(OSError):
        if hashlib.sha256(content := path.read_bytes()).hexdigest() == _digest(image):
            return content
    return None


def _lost(image: KeptImage) -> str:
    return f"the enrolled picture {image.file} is missing or altered"
