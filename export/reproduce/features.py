"""The 2013 paper's features, extracted and cached as a pool's descriptors are."""

from pathlib import Path

import cv2
import numpy as np

from edge_app.arrays import Floats, Image
from edge_app.bank.manifest import ExtractorSettings, Part
from edge_app.descriptors import glcm, lbp, structural
from edge_app.descriptors.extractor import FeatureExtractor
from edge_app.enrolment.features import Extraction
from edge_app.imaging.prepare import LANCZOS

CUTS = {1: (1, 1), 2: (1, 2), 3: (1, 3), 4: (2, 2), 6: (2, 3), 9: (3, 3)}  # pieces: rows and columns
GLCM_DISTANCE = 5
EROSIONS = range(11)


class PaperFeatureExtractor(FeatureExtractor):
    """Every variant of the paper's features, each `[piece, value]`."""

    def __init__(self, side: int) -> None:
        self.side, self.preparation = side, LANCZOS

    def __call__(self, image: Image) -> dict[str, Floats]:
        grey = cv2.cvtColor(LANCZOS.resized(image, self.side), cv2.COLOR_BGR2GRAY)
        bright = structural.bright_parts(grey)
        features = {f"structural-{count}": structural.component_statistics(bright, count)[None] for count in EROSIONS}
        for count, (rows, columns) in CUTS.items():
            pieces = [piece for band in np.array_split(grey, rows) for piece in np.array_split(band, columns, axis=1)]
            features[f"glcm-{count}"] = np.array([glcm.extract(piece, GLCM_DISTANCE)["glcm"] for piece in pieces])
            features[f"lbp_u2-{count}"] = np.array([lbp.extract(piece)["lbp_u2"] for piece in pieces])
        return features


class FeatureExtraction(Extraction):
    @classmethod
    def at(cls, side: int) -> "FeatureExtraction":
        """Return the extraction at this resolution. Its `kind` is this file's hash, which only keys the cache."""
        recipe = Part.of(Path(__file__).read_bytes()).sha256
        return cls((ExtractorSettings(kind=recipe, side=side),), graphs={}, augmentations=0, seed=0)

    def extractor(self) -> FeatureExtractor:
        return PaperFeatureExtractor(self.extractors[0].side)
