"""Running work on many images in parallel, with progress: feature extraction above all."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeVar

import cv2
import joblib
from tqdm import tqdm

from edge_app.datasets import Reference
from edge_app.enrolment.features import Extraction, ImageFeatures
from edge_app.errors import ImageError
from edge_app.text import warn

_CHUNK = 12  # Images a task: enough to outweigh sending the network to a worker and loading it there.
_LEAST_STEP = 2 * _CHUNK
Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(
    work: Callable[[Sequence[Item]], Iterable[Result]], items: Sequence[Item], title: str
) -> Iterator[Result]:
    """Apply `work` to the items in chunks, keeping their order, under whichever joblib backend is configured."""
    chunks = [items[start : start + _CHUNK] for start in range(0, len(items), _CHUNK)]
    parallel = joblib.Parallel(n_jobs=None if len(chunks) > 1 else 1, return_as="generator")
    results = parallel(joblib.delayed(_on_one_thread)(work, chunk) for chunk in chunks)
    return with_progress(chain.from_iterable(results), len(items), title)


def with_progress(items: Iterable[Item], total: int, title: str) -> Iterator[Item]:
    """Yield the items, showing a progress bar on a terminal and at most ten lines elsewhere, as in a job's log."""
    if sys.stderr.isatty():
        yield from tqdm(items, title, total, unit="", disable=not total, leave=False)
        return
    step = max(_LEAST_STEP, -(-total // 10))
    for done, item in enumerate(items, 1):
        if done % step == 0:
            warn(f"{title}: {done} of {total}")
        yield item


def extract_all(
    extraction: Extraction, references: Sequence[Reference], cache: Path | None
) -> list[ImageFeatures | ImageError]:
    """Return each image's features, or why it has none. Those not in the cache are extracted in parallel."""
    return extraction.cached(references, cache, lambda missing: in_parallel(extraction, missing, "Extracting features"))


def _on_one_thread(work: Callable[[Sequence[Item]], Iterable[Result]], chunk: Sequence[Item]) -> list[Result]:
    cv2.setNumThreads(1)  # Images run side by side instead.
    return list(work(chunk))
