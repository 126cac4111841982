"""References enrolled at this station. They lie on top of the installed bank, and follow it through updates."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from edge_app import limits
from edge_app.bank.datasets import Reference
from edge_app.bank.enrolment import add_references
from edge_app.bank.installed import NO_BANK, InstalledBanks
from edge_app.bank.kept_images import keep_image
from edge_app.bank.state import Enrolment
from edge_app.errors import BankError, UsageError


def enrol(references: Sequence[Reference], by: str, home: Path | None = None) -> Enrolment:
    """Add the images to the installed bank, all or none, and keep copies. Takes seconds; raises an `EndgrainError`."""
    if not 0 < len(by.strip()) <= limits.TEXT_CHARACTERS:
        raise UsageError(f"say who is enrolling these images, in up to {limits.TEXT_CHARACTERS} characters")
    banks = InstalledBanks(home)
    with banks.writing():
        state = banks.state()
        if state.active is None:
            raise BankError(NO_BANK)
        bank = add_references(banks.get(state.active), references, local=True)
        enrolment = Enrolment(
            number=len(state.enrolments) + 1,
            by=by.strip(),
            enrolled=datetime.now(UTC),
            images=tuple(keep_image(reference, banks.folder) for reference in references),
        )
        banks.swap(replace(state, enrolments=(*state.enrolments, enrolment)), bank)
    return enrolment


def undo(number: int | None = None, home: Path | None = None) -> Enrolment:
    """Take an enrolment, by default the last, out of the bank. Its images stay, since findings may rest on them."""
    banks = InstalledBanks(home)
    with banks.writing():
        state = banks.state()
        standing = [each for each in state.enrolments if not each.undone and number in (None, each.number)]
        if not standing:
            which = "no enrolment" if number is None else f"no enrolment {number}"
            raise BankError(f"there is {which} to undo: see `endgrain enrol --list`")
        undone = replace(standing[-1], undone=datetime.now(UTC))
        enrolments = tuple(undone if each.number == undone.number else each for each in state.enrolments)
        banks.rebuild(replace(state, enrolments=enrolments))
    return undone
