"""A bank's parts, decoded into the pieces of a recogniser."""

import msgspec
import numpy as np

from edge_app.bank.bank import Bank
from edge_app.bank.parts import decode_array, encode_array
from edge_app.bank.references import read_references
from edge_app.errors import BankError
from edge_app.recognition.calibration import Calibration
from edge_app.recognition.gallery import Gallery
from edge_app.recognition.lda import LdaProjection
from edge_app.recognition.scoring import Matchers, Scorer, scoring_of
from edge_app.recognition.selection.dynamic import make_selector
from edge_app.recognition.selection.fusion import ValidationPairs
from edge_app.taxonomy import BankTaxa, Taxonomy


def load_taxa(bank: Bank) -> BankTaxa:
    taxonomy = Taxonomy.from_tables({name: bank.read(part) for name, part in bank.manifest.tables.items()})
    return BankTaxa(taxonomy, [species.label for species in bank.manifest.species])


def load_calibration(bank: Bank) -> Calibration:
    try:
        return msgspec.json.decode(bank.read(bank.manifest.calibration), type=Calibration)
    except msgspec.DecodeError as error:
        raise BankError(f"the bank's calibration is malformed: {error}") from error


def load_lda(bank: Bank) -> LdaProjection:
    model = bank.manifest.model
    projections = {each.name: decode_array(bank.read(each.lda)) for each in model.descriptors}
    return LdaProjection(projections, unit_length=scoring_of(model).uses_lda)


def load_scorer(bank: Bank) -> Scorer:
    model = bank.manifest.model
    lda = load_lda(bank)
    references, specimens = [], []
    for species in bank.manifest.species:
        table = read_references(bank, species, lda.width)
        references.append(table["reference"].astype(np.float32))
        specimens.append(np.unique(table["specimen"], return_inverse=True)[1])
    return Scorer(
        Gallery(lda, references, specimens),
        Matchers(bank.read(each.matcher) for each in model.descriptors),
        make_selector(model.selector, lambda: _load_validation_pairs(bank, lda)),
        scoring_of(model),
    )


def encode_validation_pairs(pairs: ValidationPairs) -> bytes:
    """A row a pair: whether it is genuine, each matcher's log-odds, and the differences."""
    return encode_array(np.column_stack([pairs.genuine, pairs.log_odds.T, *pairs.differences]).astype(np.float32))


def _load_validation_pairs(bank: Bank, lda: LdaProjection) -> ValidationPairs:
    if bank.manifest.model.validation_pairs is None:
        raise BankError("the bank lacks the validation pairs that its selector needs")
    rows = decode_array(bank.read(bank.manifest.model.validation_pairs))
    genuine, log_odds, differences = np.split(rows, [1, 1 + len(lda.projections)], axis=1)
    return ValidationPairs(log_odds.T, lda.split(differences), genuine.ravel() > 0)
