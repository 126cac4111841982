"""The full images behind local enrolments, from which their references can be computed again for any bank."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from edge_app.bank.bank import Bank
from edge_app.bank.datasets import Description, Reference
from edge_app.bank.enlarging import Enlarger, digest
from edge_app.bank.state import Enrolment, KeptImage
from edge_app.errors import EndgrainError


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
