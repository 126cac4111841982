"""The full images behind local enrolments, from which their references can be computed again for any bank."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from edge_app.bank.bank import Bank
from edge_app.bank.datasets import Reference
from edge_app.bank.enrolment import add_references
from edge_app.bank.state import Enrolment, KeptImage
from edge_app.errors import EndgrainError
from edge_app.files import write_durably


def keep_image(reference: Reference, folder: Path) -> KeptImage:
    content = reference.path.read_bytes()
    file = f"images/{hashlib.sha256(content).hexdigest()}{reference.path.suffix.lower()}"
    write_durably(folder / file, content)
    name = reference.path.name.encode(errors="replace").decode()
    return KeptImage(file, name, reference.label, reference.specimen)


def with_enrolments(bank: Bank, enrolments: Sequence[Enrolment], folder: Path) -> tuple[Bank, tuple[Enrolment, ...]]:
    """One that the bank cannot take is left out, marked with why: it must not hold back an update or withdrawal."""
    marked = []
    for enrolment in enrolments:
        problem = None
        if not enrolment.undone:
            references = [Reference(folder / image.file, image.label, image.specimen) for image in enrolment.images]
            try:
                bank = add_references(bank, references, local=True)
            except EndgrainError as error:
                problem = str(error)
        marked.append(replace(enrolment, problem=problem))
    return bank, tuple(marked)
