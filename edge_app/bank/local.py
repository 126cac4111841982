"""References enrolled at this station. They lie on top of the installed bank, and follow it through updates."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from edge_app import limits
from edge_app.bank.additions import enlarge
from edge_app.bank.datasets import Reference
from edge_app.bank.installed import NO_BANK, InstalledBanks
from edge_app.bank.kept_images import kept_as
from edge_app.bank.state import Enrolment
from edge_app.errors import BankError, UsageError
from edge_app.files import write_durably
from edge_app.text import printable


def enrol(
    references: Sequence[Reference],
    by: str,
    home: Path | None = None,
    *,
    field_width_mm: float | None = None,
    new_names: bool = False,
) -> Enrolment:
    """Add the images to the installed bank, all or none, and keep copies. Takes seconds; raises an `EndgrainError`.

    `field_width_mm` is the width of wood that they show, if known. `new_names` accepts a name that looks like a slip.
    """
    by = printable(by).strip()
    if not 0 < len(by) <= limits.TEXT_CHARACTERS:
        raise UsageError(f"say who is enrolling these images, in up to {limits.TEXT_CHARACTERS} characters")
    banks = InstalledBanks(home)
    with banks.writing():
        state = banks.state()
        if state.active is None:
            raise BankError(NO_BANK)
        bank = enlarge(banks.get(state.active), references, field_width_mm, new_names=new_names)
        if bank.hash == state.active:
            raise BankError("the bank already has all of these pictures")
        # A growing collection is enrolled again and again. Each picture belongs to the enrolment that brought it.
        earlier = {image for each in state.enrolments if not (each.undone or each.problem) for image in each.images}
        new = {image: each.path for each in references if (image := kept_as(each)) not in earlier}
        for image, path in new.items():
            write_durably(banks.folder / image.file, path.read_bytes())
        enrolment = Enrolment(
            number=len(state.enrolments) + 1,
            by=by,
            enrolled=datetime.now(UTC),
            images=tuple(new),
            field_width_mm=field_width_mm or bank.manifest.setup.field_width_mm,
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
