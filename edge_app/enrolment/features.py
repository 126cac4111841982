"""Reference images on their way into a bank. Building, updating and enrolling all come through here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from edge_app.arrays import Floats, Image
from edge_app.bank.references import UNNAMED, ReferenceRow
from edge_app.datasets import Reference
from edge_app.descriptors.extractor import FeatureExtractor
from edge_app.errors import ImageError
from edge_app.imaging.augment import augmented, field_conditions
from edge_app.imaging.load import encode_jpeg, image_hash, load_image
from edge_app.imaging.overlap import keypoints, overlap_groups
from edge_app.imaging.prepare import at_most
from edge_app.imaging.quality import assess
from edge_app.recognition.lda import LdaProjection

_PICTURE_SIDE = 280
AUGMENTATION_MARGIN = 1.4
"""Copies are altered this much above the working resolution, as a camera's faults come before it is reduced."""


@dataclass(frozen=True)
class ImageFeatures:
    image: str
    """The hash of its pixels."""
    views: Mapping[str, Floats]
    """For each descriptor, `[view, dimension]`: the image itself, then its altered copies."""
    picture: bytes


def extract_reference(reference: Reference, extractor: FeatureExtractor, copies: int, seed: int) -> ImageFeatures:
    """Raises `ImageError` for a file that cannot be read, or a picture that a station would ask to have retaken."""
    image = load_image(reference.path)
    if hint := assess(image).hint:
        raise ImageError(f"{reference.path} cannot be a reference. {hint}")
    return extract_views(image, extractor, copies, seed)


def extract_views(image: Image, extractor: FeatureExtractor, copies: int, seed: int) -> ImageFeatures:
    """The copies depend on the pixels and the seed alone, so an image gives the same vectors whenever it comes."""
    digest = image_hash(image)
    random = np.random.default_rng([seed, int(digest, 16)])
    source = at_most(image, AUGMENTATION_MARGIN * extractor.side)
    pictures = [image, *(augmented(source, conditions, random) for conditions in field_conditions(copies, random))]
    vectors = [extractor(at_most(picture, extractor.side)) for picture in pictures]
    views = {name: np.array([each[name] for each in vectors], np.float32) for name in vectors[0]}
    return ImageFeatures(digest, views, encode_jpeg(at_most(source, _PICTURE_SIDE), 80))


def specimen_ids(references: Sequence[Reference], hashes: Sequence[str]) -> list[str]:
    """An id for each image of one species. One without takes the id of those that its field of view overlaps."""
    if all(reference.specimen for reference in references):
        return [reference.specimen or "" for reference in references]
    groups = overlap_groups([keypoints(load_image(reference.path)) for reference in references])
    ids = {group: UNNAMED + hashes[groups.index(group)][:8] for group in groups}
    ids |= {group: each.specimen for group, each in zip(groups, references, strict=True) if each.specimen}
    return [reference.specimen or ids[group] for group, reference in zip(groups, references, strict=True)]


def reference_row(reference: Reference, specimen: str, features: ImageFeatures, lda: LdaProjection) -> ReferenceRow:
    views = lda(features.views)
    name = reference.path.name.encode(errors="replace").decode()
    vector = lda.reference(views.vector)
    return ReferenceRow(features.image, name, specimen, "", vector, views.vector[0], float(views.ood_score[0]))
