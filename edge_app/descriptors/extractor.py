"""The extractors that a bank may name, and running a bank's own on a picture."""

import importlib
from collections.abc import Callable, Sequence

import cv2

from edge_app.arrays import Floats, Image
from edge_app.bank.manifest import ExtractorSettings, Part
from edge_app.bank.parts import open_graph
from edge_app.descriptors import network
from edge_app.errors import BankError
from edge_app.imaging.prepare import resized, shaped, upright

# Modules of this package, each with `extract(grey, **options)`. Only those that a bank uses are imported.
GREY_EXTRACTORS = ("gabor", "glcm", "lbp", "lpq", "lpq_top", "mser_surf", "sift", "structural", "surf")


class FeatureExtractor:
    """Turns a picture into named descriptor vectors."""

    def __init__(self, extractors: Sequence[ExtractorSettings], read: Callable[[Part], bytes]) -> None:
        for settings in extractors:
            if settings.kind not in (("network",) if settings.graph else GREY_EXTRACTORS):
                raise BankError(f"the bank uses a descriptor, '{settings.kind}', that this version lacks: upgrade it")
        self._extractors = extractors
        self._sessions = {graph: open_graph(read(graph)) for graph in {each.graph for each in extractors} if graph}
        self.side = max(settings.side for settings in extractors)

    def __call__(self, image: Image) -> dict[str, Floats]:
        prepared: dict[object, Image] = {}
        vectors: dict[str, Floats] = {}
        for settings in self._extractors:
            if (key := (settings.side, settings.shape, settings.upright)) not in prepared:
                picture = resized(image, settings.side)
                picture = shaped(picture, *settings.shape) if settings.shape else picture
                prepared[key] = upright(picture) if settings.upright else picture
            prefix = "upright_" if settings.upright else ""
            vectors |= {prefix + name: vector for name, vector in self._extract(settings, prepared[key]).items()}
        return vectors

    def _extract(self, settings: ExtractorSettings, picture: Image) -> dict[str, Floats]:
        if settings.graph:
            return network.extract(self._sessions[settings.graph], picture)
        module = importlib.import_module(f"{__package__}.{settings.kind}")
        return dict(module.extract(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), **settings.options))
