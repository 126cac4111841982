"""From a study of a data set to a bank."""

import msgspec
import numpy as np
from msgspec.structs import replace

from edge_app.bank.bank import Bank, NewParts
from edge_app.bank.describing import reference_row
from edge_app.bank.loading import encode_validation_pairs
from edge_app.bank.manifest import FORMAT, DescriptorParts, Manifest, Model, Setup, Species, encode_manifest
from edge_app.bank.npy import encode_array
from edge_app.bank.references import write_species
from edge_app.bank.selftest import known_answers, self_test
from edge_app.recognition.selection.pairwise import PAIR_METHODS
from edge_app.recognition.whitening import Whitening
from edge_app.taxonomy import Taxonomy
from export.collection import Collection
from export.study import Study
from export.whiten import fit_whitening


def build_bank(study: Study, name: str, taxonomy: Taxonomy) -> Bank:
    """The bank has passed its self-test."""
    collection, dataset = study.collection, study.dataset
    parts = NewParts(study.pool.graphs)
    whitening = fit_whitening(collection, np.arange(len(collection.references)), as_published=study.pool.as_published)
    manifest = Manifest(
        format=FORMAT,
        name=name,
        credit=" ".join(filter(None, (dataset.credit, study.pool.credit))),
        simulated=dataset.simulated,
        setup=Setup(camera=dataset.camera, surface=dataset.surface, field_width_mm=dataset.field_width_mm),
        model=_model(study, whitening, parts),
        calibration=parts.add(msgspec.json.encode(study.calibration)),
        species=tuple(_species(collection, index, whitening, parts) for index in range(len(collection.labels))),
        tables={name: parts.add(content) for name, content in taxonomy.tables().items()},
        known_answers=None,
        accuracy=study.accuracy(),
    )
    untested = Bank(encode_manifest(manifest), parts.__getitem__)
    bank = untested.derive(replace(manifest, known_answers=parts.add(known_answers(untested))), parts)
    self_test(bank)
    return bank


def _model(study: Study, whitening: Whitening, parts: NewParts) -> Model:
    pool, validation = study.pool, study.validation
    per_pair = pool.selector in PAIR_METHODS
    return Model(
        pool=pool.name,
        seed=study.seed,
        aspect=study.aspect,
        extractors=pool.extractors,
        altered_copies=pool.altered_copies,
        descriptors=tuple(
            DescriptorParts(name=name, whitening=parts.add(encode_array(projection)), matcher=parts.add(graph))
            for (name, projection), graph in zip(whitening.projections.items(), validation.graphs(), strict=True)
        ),
        as_published=pool.as_published,
        selector=pool.selector,
        validation_pairs=parts.add(encode_validation_pairs(validation.validation_pairs())) if per_pair else None,
    )


def _species(collection: Collection, index: int, whitening: Whitening, parts: NewParts) -> Species:
    images = np.flatnonzero(collection.classes == index).tolist()
    rows = [
        reference_row(
            collection.references[image], collection.specimen_ids[image], collection.described[image], whitening
        )
        for image in images
    ]
    pictures = {collection.described[image].image: collection.described[image].picture for image in images}
    return write_species(collection.labels[index], rows, pictures, parts, enrolled=False, local=False)
