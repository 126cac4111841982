"""The manifest: what a bank is, and the hash-addressed parts it is made of."""

import hashlib
from typing import Annotated

import msgspec

from edge_app import limits
from edge_app.errors import BankError
from edge_app.files import UNREADABLE, decode_versioned

FORMAT = 2
"""The format of new banks. Format 1 lacks the fields marked "since format 2", whose defaults are what it meant."""
Length = Annotated[int, msgspec.Meta(ge=32, le=4096)]
_Count = Annotated[int, msgspec.Meta(ge=1, le=1000)]


class _Section(msgspec.Struct, frozen=True, kw_only=True):
    """A piece of the manifest."""


class Part(_Section, frozen=True):
    sha256: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{64}\Z")]
    size: Annotated[int, msgspec.Meta(ge=0, le=limits.PART_BYTES)]

    @classmethod
    def of(cls, content: bytes) -> "Part":
        return cls(sha256=hashlib.sha256(content).hexdigest(), size=len(content))


class Setup(_Section, frozen=True):
    """How the references were taken. A station must take its pictures the same way."""

    camera: str = ""
    surface: str = ""
    field_width_mm: Annotated[float, msgspec.Meta(gt=0)] | None = None


class ExtractorSettings(_Section, frozen=True):
    kind: str
    side: Length
    """The working resolution: the side of a square with as many pixels."""
    shape: tuple[Length, Length] | None = None
    """The height and width that every picture is then cut or mirrored out to. A network's statistics shift with the
    share of its input that is border, which the LDA projection would take for a difference in the wood."""
    upright: bool = False
    """The picture is first turned so that its rays run from top to bottom."""
    preparation: str = "cubic"
    """How pictures are resized and turned: a key of `imaging.prepare.PREPARATIONS`. Since format 2."""
    options: dict[str, int] = {}
    graph: Part | None = None


class DescriptorParts(_Section, frozen=True):
    name: str
    lda: Part = msgspec.field(name="whitening")
    matcher: Part


class Model(_Section, frozen=True):
    """The trained part of a bank, which enrolment leaves frozen."""

    pool: str
    seed: int
    aspect: Annotated[float, msgspec.Meta(gt=0)]
    """The usual width of the references divided by their height."""
    extractors: Annotated[tuple[ExtractorSettings, ...], msgspec.Meta(min_length=1)]
    augmentations: Annotated[int, msgspec.Meta(ge=0, le=100)] = msgspec.field(name="altered_copies")
    descriptors: Annotated[tuple[DescriptorParts, ...], msgspec.Meta(min_length=1)]
    selector: str
    as_published: bool
    """With the next three fields, which are there since format 2, the settings of `recognition.scoring`."""
    shortlist: Annotated[int, msgspec.Meta(ge=2)] = 8
    pair_shares: Annotated[tuple[_Count, ...], msgspec.Meta(min_length=1, max_length=100)] = (3, 2, 1)
    neighbours: _Count = 10
    validation_pairs: Part | None = None

    def __post_init__(self) -> None:
        names = [descriptor.name for descriptor in self.descriptors]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two descriptors are named '{twice[0]}'")


class Species(_Section, frozen=True):
    """One class of the bank: a species, or a genus, section or group that cannot be split."""

    label: str
    images: int
    specimens: int
    """How many have an id, counted as at least one."""
    vectors: Part
    pictures: tuple[Part, ...]
    """A few references, as small JPEG files."""
    enrolled: bool = False
    """It was added after the model was fitted."""
    local: bool = False
    """Some of its references were added at a station."""


class Reliability(_Section, frozen=True):
    """How one class fared in cross-validation. Shares run from 0 to 1."""

    cases: int
    top1: float
    look_alikes: tuple[str, ...] = ()


class Accuracy(_Section, frozen=True):
    """Cross-validated figures. Shares run from 0 to 1."""

    method: str
    new_trees: bool
    """Whether the data set told specimens apart. If not, every figure is "not tested on new trees"."""
    cases: int
    top1: float
    top1_augmented: float | None = msgspec.field(name="top1_altered")
    honest_cleared: float
    honest_accused: float
    lie_cleared: float
    lie_caught: float
    stranger_named: float
    species: dict[str, Reliability] = {}


class Manifest(_Section, frozen=True):
    format: int
    name: str
    credit: str
    simulated: bool
    setup: Setup
    model: Model
    calibration: Part
    species: Annotated[tuple[Species, ...], msgspec.Meta(min_length=2)]
    tables: dict[str, Part]
    """Taxonomy and CITES, by file name."""
    known_answers: Part | None
    accuracy: Accuracy | None
    """None where the bank is too small to measure."""

    def parts(self) -> list[Part]:
        """Every part that the manifest names, once, in order of hash."""
        return sorted(_parts_within(self), key=lambda part: part.sha256)


def encode_manifest(manifest: Manifest) -> bytes:
    return msgspec.json.encode(manifest, order="deterministic")


def decode_manifest(content: bytes) -> Manifest:
    """Raises `BankError` if the manifest is malformed, in a newer format or describes too large a bank."""
    try:
        manifest = decode_versioned(content, Manifest, FORMAT, BankError, "the bank")
    except UNREADABLE as error:
        raise BankError(f"the bank's manifest is malformed: {error}") from error
    parts = manifest.parts()
    if len(parts) > limits.BANK_PARTS or sum(part.size for part in parts) > limits.BANK_BYTES:
        raise BankError(
            f"the bank is over the limit of {limits.BANK_PARTS} parts and {limits.BANK_BYTES // limits.MEGABYTE} MB"
        )
    return manifest


def _parts_within(value: object) -> set[Part]:
    match value:
        case Part():
            return {value}
        case _Section():
            return _parts_within(msgspec.structs.astuple(value))
        case dict():
            return _parts_within(tuple(value.values()))
        case tuple():
            return {part for item in value for part in _parts_within(item)}
    return set()
