"""Assembling a bank from a study's matchers, calibration and references."""

import msgspec
import numpy as np
from msgspec.structs import replace

from edge_app.bank.bank import Bank, NewParts
from edge_app.bank.manifest import FORMAT, DescriptorParts, Manifest, Model, Setup, Species, encode_manifest
from edge_app.bank.parts import encode_array
from edge_app.bank.references import write_species
from edge_app.enrolment.features import reference_row
from edge_app.recognition.lda import LdaProjection
from edge_app.recognition.loading import encode_validation_pairs
from edge_app.recognition.selection.dynamic import PAIR_METHODS
from edge_app.recognition.selftest import known_answers, self_test
from edge_app.taxonomy import Taxonomy
from export.training.collection import Collection
from export.training.lda import fit_lda
from export.training.study import Study


def build_bank(study: Study, name: str, taxonomy: Taxonomy) -> Bank:
    """Return the bank for a study, with the taxonomy's tables in it. Raises `BankError` if it fails its self-test."""
    collection, dataset = study.collection, study.dataset
    parts = NewParts(study.pool.graphs)
    lda = fit_lda(collection, np.arange(len(collection.references)), study.pool.scoring)
    manifest = Manifest(
        format=FORMAT,
        name=name,
        credit=" ".join(filter(None, (dataset.credit, study.pool.credit))),
        simulated=dataset.simulated,
        setup=Setup(camera=dataset.camera, surface=dataset.surface, field_width_mm=dataset.field_width_mm),
        model=_model(study, lda, parts),
        calibration=parts.add(msgspec.json.encode(study.calibration)),
        species=tuple(_species(collection, index, lda, parts) for index in range(len(collection.labels))),
        tables={name: parts.add(content) for name, content in taxonomy.tables().items()},
        known_answers=None,
        accuracy=study.accuracy(),
    )
    untested = Bank(encode_manifest(manifest), parts.__getitem__)
    bank = untested.derive(replace(manifest, known_answers=parts.add(known_answers(untested))), parts)
    self_test(bank)
    return bank


def _model(study: Study, lda: LdaProjection, parts: NewParts) -> Model:
    pool, validation = study.pool, study.validation
    per_pair = pool.selector in PAIR_METHODS
    return Model(
        pool=pool.name,
        seed=study.seed,
        aspect=study.aspect,
        extractors=pool.extractors,
        augmentations=pool.augmentations,
        descriptors=tuple(
            DescriptorParts(name=name, lda=parts.add(encode_array(projection)), matcher=parts.add(graph))
            for (name, projection), graph in zip(lda.projections.items(), validation.graphs(), strict=True)
        ),
        selector=pool.selector,
        validation_pairs=parts.add(encode_validation_pairs(validation.validation_pairs())) if per_pair else None,
        **pool.scoring.settings(),
    )


def _species(collection: Collection, index: int, lda: LdaProjection, parts: NewParts) -> Species:
    images = np.flatnonzero(collection.classes == index).tolist()
    rows = [
        reference_row(collection.references[image], collection.specimen_ids[image], collection.features[image], lda)
        for image in images
    ]
    pictures = {collection.features[image].image: collection.features[image].picture for image in images}
    return write_species(collection.labels[index], rows, pictures, parts, enrolled=False, local=False)
