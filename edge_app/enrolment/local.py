"""Adding local references to a bank. Each image is described once for a model, however often the bank is updated."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

from edge_app.bank.bank import Bank
from edge_app.bank.parts import decode_array, encode_array
from edge_app.datasets import Description, Reference
from edge_app.descriptors.extractor import FeatureExtractor
from edge_app.enrolment.features import ImageFeatures, extract_reference
from edge_app.enrolment.revision import Revision, check_fits
from edge_app.errors import BankError, ImageError
from edge_app.files import write_durably

LeaveOut = Callable[[str], None]


class Enlarger:
    """Serves a bank and all that share its model. With a `folder`, it keeps the descriptions there."""

    def __init__(self, bank: Bank, folder: Path | None = None) -> None:
        self._read, self._model, self._folder = bank.read, bank.manifest.model, folder

    def __call__(
        self, bank: Bank, references: Sequence[Reference], taken: Description, leave_out: LeaveOut | None = None
    ) -> tuple[Bank, list[Reference]]:
        """The enlarged bank, and the references that are new in it. Without `leave_out`, it takes all or raises."""
        check_fits(bank, taken)
        usable = {}
        for reference in references:
            try:
                usable[reference] = self._features(reference)
            except ImageError as error:
                if leave_out is None:
                    raise
                leave_out(str(error))
        revision = Revision(bank)
        revision.add(list(usable), list(usable.values()), local=True, leave_out=leave_out)
        enlarged = revision.bank()
        new = _images(enlarged, bank) - _images(bank, enlarged)
        first = {each.image: reference for reference, each in reversed(usable.items()) if each.image in new}
        return enlarged, [reference for reference in usable if reference in first.values()]

    @cached_property
    def _extractor(self) -> FeatureExtractor:
        return FeatureExtractor(self._model.extractors, self._read)

    def _features(self, reference: Reference) -> ImageFeatures:
        model, file = self._model, None
        with suppress(OSError, msgspec.DecodeError, BankError):  # not kept, or damaged: describe it afresh
            if self._folder and reference.path.is_file():
                key = msgspec.json.encode((model.extractors, model.augmentations, model.seed, digest(reference.path)))
                file = self._folder / "described" / hashlib.sha256(key).hexdigest()
                image, views, picture = msgspec.msgpack.decode(
                    file.read_bytes(), type=tuple[str, dict[str, bytes], bytes]
                )
                return ImageFeatures(image, {name: decode_array(array) for name, array in views.items()}, picture)
        each = extract_reference(reference, self._extractor, model.augmentations, model.seed)
        if file:
            arrays = {name: encode_array(array) for name, array in each.views.items()}
            write_durably(file, msgspec.msgpack.encode((each.image, arrays, each.picture)))
        return each


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _images(bank: Bank, other: Bank) -> set[str]:
    """The hashes of the images in those classes of a bank that differ in the other."""
    changed = [species for species in bank.manifest.species if species not in other.manifest.species]
    return {image for species in changed for image in decode_array(bank.read(species.vectors))["image"].tolist()}
