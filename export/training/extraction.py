"""Describing many reference images: in parallel, cached, with progress."""

import hashlib
import io
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TypeVar

import cv2
import joblib
import msgspec
import numpy as np
import platformdirs
from tqdm import tqdm

import edge_app
from edge_app import limits
from edge_app.bank.manifest import ExtractorSettings, Part
from edge_app.datasets import Reference
from edge_app.descriptors.extractor import FeatureExtractor
from edge_app.enrolment.features import ImageFeatures, extract_reference
from edge_app.errors import ImageError
from edge_app.files import write_durably
from edge_app.text import warn

_CHUNK = 12  # Images a task: enough to outweigh sending the network to a worker and loading it there.
_LEAST_STEP = 2 * _CHUNK
Item = TypeVar("Item")
Result = TypeVar("Result")


def default_cache() -> Path:
    return platformdirs.user_cache_path("endgrain") / "descriptors"


def in_parallel(work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], title: str) -> Iterator[Result]:
    """`work` on the items, a few at a time and in order, under whichever joblib backend is configured."""
    chunks = [items[start : start + _CHUNK] for start in range(0, len(items), _CHUNK)]
    parallel = joblib.Parallel(n_jobs=None if len(chunks) > 1 else 1, return_as="generator")
    results = parallel(joblib.delayed(work)(chunk) for chunk in chunks)
    return with_progress(chain.from_iterable(results), len(items), title)


def with_progress(items: Iterable[Item], total: int, title: str) -> Iterator[Item]:
    """A bar on a terminal. Elsewhere, as in a batch job's log, at most ten lines."""
    if sys.stderr.isatty():
        yield from tqdm(items, title, total, unit="", disable=not total, leave=False)
        return
    step = max(_LEAST_STEP, -(-total // 10))
    for done, item in enumerate(items, 1):
        if done % step == 0:
            warn(f"{title}: {done} of {total}")
        yield item


@dataclass(frozen=True, eq=False)  # joblib hashes what it sends to Dask, and waits for ever if it cannot
class Extraction:
    """A recipe that can be sent to a worker."""

    extractors: tuple[ExtractorSettings, ...]
    graphs: Mapping[Part, bytes]
    copies: int
    seed: int

    def extractor(self) -> FeatureExtractor:
        cv2.setNumThreads(1)  # images run side by side instead
        return FeatureExtractor(self.extractors, self.graphs.__getitem__)

    def __call__(self, references: Sequence[Reference]) -> list[ImageFeatures | ImageError]:
        extractor = self.extractor()
        results: list[ImageFeatures | ImageError] = []
        for reference in references:
            try:
                results.append(extract_reference(reference, extractor, self.copies, self.seed))
            except ImageError as error:
                results.append(error)
        return results

    def run(self, references: Sequence[Reference], cache: Path | None) -> list[ImageFeatures | ImageError]:
        """Each image's description, or why it has none."""
        recipe = msgspec.json.encode([self.extractors, self.copies, self.seed, _code_version()])
        files = [cache and _cache_file(cache, recipe, reference.path) for reference in references]
        results: dict[int, ImageFeatures | ImageError] = {
            place: cached for place, file in enumerate(files) if file and (cached := _read_cached(file))
        }
        missing = [place for place in range(len(references)) if place not in results]
        features = in_parallel(self, [references[place] for place in missing], "Describing images")
        for place, result in zip(missing, features, strict=True):
            results[place] = result
            if cache and isinstance(result, ImageFeatures) and (file := files[place]):
                try:
                    _write_cached(file, result)
                except OSError as error:
                    warn(f"Note: going on without the cache, as {cache} cannot be written: {error.strerror}")
                    cache = None
        return [results[place] for place in range(len(references))]


@cache
def _code_version() -> str:
    """Changes with the code behind a description, so that an upgrade never meets stale vectors."""
    package = Path(edge_app.__file__).parent
    sources = [*package.glob("descriptors/*.py"), *package.glob("imaging/*.py"), package / "enrolment" / "features.py"]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest() + cv2.__version__


def _cache_file(cache: Path, recipe: bytes, image: Path) -> Path | None:
    """None for a file that describing will refuse, with the reason."""
    with suppress(OSError), image.open("rb") as file:
        if image.stat().st_size <= limits.IMAGE_BYTES:
            return cache / f"{hashlib.file_digest(file, lambda: hashlib.sha256(recipe)).hexdigest()}.npz"
    return None


def _read_cached(file: Path) -> ImageFeatures | None:
    with suppress(OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile), np.load(file) as stored:
        views = dict(stored)
        return ImageFeatures(str(views.pop("image")), picture=views.pop("picture").tobytes(), views=views)
    return None


def _write_cached(file: Path, features: ImageFeatures) -> None:
    content = io.BytesIO()
    arrays = {"image": np.array(features.image), "picture": np.frombuffer(features.picture, np.uint8)}
    np.savez(content, **arrays, **features.views)  # type: ignore[arg-type]  # newer NumPy has named options too
    write_durably(file, content.getvalue())
