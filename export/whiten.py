"""Fitting the whitening: what varies within a species is shrunk, and what varies between specimens is kept."""

import numpy as np
from scipy import linalg

from edge_app.arrays import Floats, Integers
from edge_app.recognition.whitening import Whitening
from export.collection import Collection

DIMENSIONS = 128
_SHRINKAGE = 0.1
# A share of the spread between species is whitened away too. Otherwise every hardwood, strangers included, would lie
# close to every other just for not being a softwood.
_BETWEEN_SHARE = 0.05


def fit_whitening(collection: Collection, images: Integers, *, as_published: bool) -> Whitening:
    projections = {}
    for name in collection.descriptors:
        views = collection.views(name, images)
        matrix = _scaling(views) if as_published else _whitening(views, collection.classes[images])
        projections[name] = np.vstack([matrix, -views.mean(axis=(0, 1), dtype=float) @ matrix]).astype(np.float32)
    return Whitening(projections, unit_length=not as_published)


def _spread(views: Floats) -> Floats:
    """Each dimension's standard deviation, with a floor so that one that hardly varies is not blown up."""
    spread = views.std(axis=(0, 1))
    return np.asarray(np.maximum(spread, 0.05 * np.median(spread)) + 1e-9)


def _scaling(views: Floats) -> Floats:
    """No rotation: only the scaling that an SVM needs, such that two unrelated images lie about as far apart as after
    whitening."""
    return np.diag(1 / (_spread(views) * np.sqrt(views.shape[-1])))


def _whitening(views: Floats, classes: Integers) -> Floats:
    """`[dimension, kept]` from `[image, view, dimension]`."""
    spread = _spread(views)
    views = (views - views.mean(axis=(0, 1))) / spread
    images = views.mean(axis=1)
    present, members = np.unique(classes, return_inverse=True)
    means = np.stack([images[members == index].mean(axis=0) for index in range(len(present))])

    altering = _scatter((views - images[:, None]).reshape(-1, len(spread)))
    within = altering + _scatter(images - means[members])
    floor = _SHRINKAGE * max(np.trace(within) / len(within), 1e-3) * np.eye(len(within))
    noise = (1 - _SHRINKAGE) * within + floor + _BETWEEN_SHARE * _scatter(means)
    # Species enrolled later differ along the directions in which today's images do, not only today's species.
    signal = _scatter(images) + 0.05 * altering
    kept = min(DIMENSIONS, len(spread))
    directions = linalg.eigh(signal, noise, subset_by_index=(len(spread) - kept, len(spread) - 1))[1]
    return np.asarray(directions[:, ::-1] / spread[:, None])


def _scatter(rows: Floats) -> Floats:
    return np.asarray(rows.T @ rows / len(rows), float)
