"""References enrolled at this station. They lie on top of the installed bank, and follow it through updates."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from edge_app import limits
from edge_app.bank.bank import Bank
from edge_app.datasets import Description, Reference
from edge_app.enrolment.local import Enlarger, LeaveOut, digest
from edge_app.errors import BankError, EndgrainError, UsageError
from edge_app.files import write_durably
from edge_app.installed.banks import NO_BANK, InstalledBanks
from edge_app.installed.state import Enrolment, KeptImage
from edge_app.recognition.loading import load_taxa
from edge_app.taxonomy.typos import check_names
from edge_app.text import printable


def with_local(
    bank: Bank,
    references: Sequence[Reference],
    taken: Description | None = None,
    new_names: bool = False,
    leave_out: LeaveOut | None = None,
    folder: Path | None = None,
) -> tuple[Bank, list[Reference]]:
    """The enlarged bank, and the references that it lacked. Takes seconds; raises an `EndgrainError`.

    `taken` is what their data set says of itself. `new_names` accepts a name that looks like a slip. `leave_out` is
    told of each picture that cannot be taken; without it, such a picture keeps all out.
    """
    check_names(load_taxa(bank), dict.fromkeys(reference.label for reference in references), new_names=new_names)
    taken = taken or Description(simulated=bank.manifest.simulated)
    enlarged, added = Enlarger(bank, folder)(bank, references, taken, leave_out)
    if not added:
        raise BankError("nothing was enrolled: the bank already has these pictures, or they had to be left out")
    return enlarged, added


def enrol(
    references: Sequence[Reference],
    by: str,
    home: Path | None = None,
    *,
    taken: Description | None = None,
    new_names: bool = False,
    leave_out: LeaveOut | None = None,
) -> Enrolment:
    """Add the images to the installed bank and keep copies. The arguments are those of `with_local`."""
    by = printable(by).strip()
    if not 0 < len(by) <= limits.TEXT_CHARACTERS:
        raise UsageError(f"say who is enrolling these images, in up to {limits.TEXT_CHARACTERS} characters")
    banks = InstalledBanks(home)
    with banks.writing():
        state = banks.state()
        if state.active is None:
            raise BankError(NO_BANK)
        bank, added = with_local(banks.get(state.active), references, taken, new_names, leave_out, banks.folder)
        new = {kept_as(reference): reference.path for reference in added}
        for image, path in new.items():
            write_durably(banks.folder / image.file, path.read_bytes())
        enrolment = Enrolment(
            number=len(state.enrolments) + 1,
            by=by,
            enrolled=datetime.now(UTC),
            images=tuple(new),
            simulated=bank.manifest.simulated,
            field_width_mm=(taken and taken.field_width_mm) or bank.manifest.setup.field_width_mm,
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


def kept_as(reference: Reference) -> KeptImage:
    """The file's own name stays, because a bank notes it beside the reference."""
    name = reference.path.name.encode(errors="replace").decode()
    return KeptImage(f"images/{digest(reference.path)}/{name}", reference.label, reference.specimen)


def with_enrolments(bank: Bank, enrolments: Sequence[Enrolment], folder: Path) -> tuple[Bank, tuple[Enrolment, ...]]:
    """One that the bank cannot take is left out, marked with why: it must not hold back an update or withdrawal."""
    enlarge = Enlarger(bank, folder)
    marked = []
    for enrolment in enrolments:
        problem = None
        if not enrolment.undone:
            references = [Reference(folder / image.file, image.label, image.specimen) for image in enrolment.images]
            taken = Description(simulated=enrolment.simulated, field_width_mm=enrolment.field_width_mm)
            try:
                bank, _ = enlarge(bank, references, taken)
            except EndgrainError as error:
                problem = str(error)
        marked.append(replace(enrolment, problem=problem))
    return bank, tuple(marked)
