"""Known answers: proof that a bank computes on this machine what it computed in the laboratory.

They concern the frozen model alone, so they outlive enrolments and updates.
"""

import msgspec
import numpy as np

from edge_app.arrays import Floats
from edge_app.bank.bank import Bank
from edge_app.bank.manifest import Length
from edge_app.errors import BankError
from edge_app.imaging.load import decode_image
from edge_app.imaging.prepare import shaped
from edge_app.recognition.recogniser import Recogniser

_PICTURES = 2
_CAMERA_SHAPE = (960, 1280)
_REBUILD = ". A bank in format 1 suits only the kind of processor that built it: ask the laboratory to build it again"


class KnownAnswers(msgspec.Struct, frozen=True):
    pictures: list[bytes]
    vectors: list[list[float]]
    """Each picture's projected features."""
    log_odds: list[list[float]]
    """`[descriptor, pair]`, for those vectors against the first of them."""
    camera_shape: tuple[Length, Length] | None = None
    """The last picture is first mirrored out to this height and width, since large frames are resized differently."""
    vector_tolerance: float = 0.1
    """A share of each descriptor's length. Processors and releases of OpenCV round differently."""
    log_odds_tolerance: float = 0.01


def known_answers(bank: Bank) -> bytes:
    """Return the part that a new bank carries to be tested by."""
    recogniser = Recogniser(bank)
    pictures = [bank.read(species.pictures[0]) for species in bank.manifest.species[:_PICTURES]]
    vectors = _vectors(recogniser, pictures, _CAMERA_SHAPE).astype(float).round(5)
    log_odds = _log_odds(recogniser, vectors)
    return msgspec.json.encode(KnownAnswers(pictures, vectors.tolist(), log_odds.tolist(), _CAMERA_SHAPE))


def self_test(bank: Bank) -> Recogniser:
    """Load a bank, check its known answers and return its recogniser. Raises `BankError` saying what failed.

    Make findings with the recogniser that this returns, since an upgrade may change what a descriptor computes.
    """
    if bank.manifest.known_answers is None:
        raise BankError("the bank carries no known answers to test it by")
    try:
        recogniser = Recogniser(bank)
        _check(recogniser, msgspec.json.decode(bank.read(bank.manifest.known_answers), type=KnownAnswers))
    except (BankError, OSError):
        raise
    except Exception as error:  # pieces that do not fit together fail wherever they first meet
        raise BankError(f"the bank fails its self-test: {error}") from error
    return recogniser


def _check(recogniser: Recogniser, answers: KnownAnswers) -> None:
    lda = recogniser.scorer.gallery.lda
    expected = np.array(answers.vectors)
    found = _vectors(recogniser, answers.pictures, answers.camera_shape)
    errors = np.sqrt(lda.squares(found - expected) / lda.squares(expected))
    drift = np.abs(_log_odds(recogniser, expected) - answers.log_odds)
    cubic = any(each.preparation == "cubic" for each in recogniser.bank.manifest.model.extractors)
    remedy = _REBUILD if cubic else ""
    for name, error, moved in zip(lda.projections, errors.max(axis=0), drift.max(axis=1), strict=True):
        if not error <= answers.vector_tolerance:
            raise BankError(f"the bank fails its self-test: the descriptor {name} gives other values here{remedy}")
        if not moved <= answers.log_odds_tolerance:
            raise BankError(f"the bank fails its self-test: the matcher of {name} gives other scores here")
    if not np.isfinite(recogniser.scorer.gallery.prototypes).all():
        raise BankError("the bank fails its self-test: some of its references are not numbers")
    scorer = recogniser.scorer
    scorer.score(expected[0], scorer.shortlist(expected[0], np.ones(len(recogniser.labels), bool)))


def _vectors(recogniser: Recogniser, pictures: list[bytes], camera_shape: tuple[int, int] | None) -> Floats:
    images = [decode_image(picture, "a known answer") for picture in pictures]
    if camera_shape:
        images[-1] = recogniser.extractor.reduced(shaped(images[-1], *camera_shape))
    return np.stack([recogniser.scorer.gallery.lda(recogniser.extractor(image)).vector for image in images])


def _log_odds(recogniser: Recogniser, vectors: Floats) -> Floats:
    return recogniser.scorer.matchers(recogniser.scorer.gallery.lda.split(np.abs(vectors - vectors[0])))
