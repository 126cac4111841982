"""Which pictures show some of the same piece of wood?

ORB keypoints propose how one picture lies on another; the pictures' own detail must then agree across the shared area.
That second step keeps a scale bar, dust on the lens or regular cells from joining different pieces.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge_app.arrays import Floats, Image, Integers

_WORKING_PIXELS = 400 * 300
_KEYPOINTS = 1000
_HASHING = {"algorithm": 6, "table_number": 16, "multi_probe_level": 0}  # FLANN's locality-sensitive hashing
_NEIGHBOURS = 4
_MOST_DIFFERING_BITS = 60
_FEWEST_MATCHES = 4
_TOLERANCE, _NUDGE = 2.0, 6  # pixels
# Different pieces stay near 0. A hand-held lens distorts, so true overlaps can be as low as this.
_OVERLAP_CORRELATION, _COPY_CORRELATION = 0.1, 0.4
_CERTAINTY = 9.0  # Standard errors, so that a sliver cannot agree by chance.


@dataclass(frozen=True)
class Keypoints:
    """What is kept of a picture to match it: about 70 kB."""

    points: Floats
    """`[keypoint, 2]`, in pixels of `detail`."""
    descriptors: Integers
    """`[keypoint, 32]` bytes."""
    detail: Integers
    """The picture at half the working size, small features only."""


def keypoints(image: Image) -> Keypoints:
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    scale = (_WORKING_PIXELS / grey.size) ** 0.5
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    even = _even_detail(grey, 31)
    orb = cv2.ORB.create(_KEYPOINTS, nlevels=3, edgeThreshold=16)
    found, descriptors = orb.detectAndCompute(cv2.convertScaleAbs(even, alpha=36, beta=128), None)
    detail = np.clip(_even_detail(cv2.pyrDown(grey), 5) * 64, -96, 96).astype(np.int8)
    if descriptors is None:
        return Keypoints(np.zeros((0, 2), np.float32), np.zeros((0, 32), np.uint8), detail)
    return Keypoints(np.array([point.pt for point in found], np.float32) / 2, descriptors, detail)


def overlap_groups(pictures: Sequence[Keypoints]) -> list[int]:
    """A group number for each picture, counted from 0 in order of appearance.

    Pictures share a number when they overlap, directly or through others. Turned, zoomed and relit copies count.
    """
    groups = np.arange(len(pictures))
    for first, second, matched in _matches(pictures):
        if groups[first] != groups[second] and _overlap(pictures[first], pictures[second], matched):
            kept, merged = sorted((groups[first], groups[second]))
            groups[groups == merged] = kept
    numbers: list[int] = np.unique(groups, return_inverse=True)[1].tolist()
    return numbers


def _even_detail(grey: Image, window: int) -> Floats:
    """What is smaller than the window, at unit contrast everywhere, whatever the lighting."""
    detail = grey.astype(np.float32) - cv2.boxFilter(grey, cv2.CV_32F, (window, window))
    even: Floats = detail / np.sqrt(cv2.blur(detail * detail, (3 * window, 3 * window)) + 0.5)
    return even


def _matches(pictures: Sequence[Keypoints]) -> Iterator[tuple[int, int, Floats]]:
    """Each pair of pictures with enough keypoints alike, and where those lie: `[match, picture, 2]`.

    One hashed search through all the keypoints takes the place of comparing every picture with every other.
    """
    owners = np.repeat(np.arange(len(pictures)), [len(picture.points) for picture in pictures])
    if len(owners) < 2 * _FEWEST_MATCHES:
        return
    points = np.concatenate([picture.points for picture in pictures])
    descriptors = np.concatenate([picture.descriptors for picture in pictures])
    cv2.setRNGSeed(0)  # It chooses the hashed bits.
    index = cv2.flann.Index(descriptors, {**_HASHING, "key_size": max(14, len(owners).bit_length() - 2)})
    neighbours, distances = index.knnSearch(descriptors, _NEIGHBOURS, params={})
    asked, rank = np.nonzero((neighbours >= 0) & (distances <= _MOST_DIFFERING_BITS))
    matches = np.unique(np.sort(np.column_stack([asked, neighbours[asked, rank]])), axis=0)
    matches = matches[owners[matches[:, 0]] != owners[matches[:, 1]]]
    pairs = owners[matches] @ [len(pictures), 1]
    order = np.argsort(pairs, kind="stable")
    for start, count in zip(*np.unique(pairs[order], return_index=True, return_counts=True)[1:], strict=True):
        if count >= _FEWEST_MATCHES:
            matched = matches[order[start : start + count]]
            yield owners[matched[0, 0]], owners[matched[0, 1]], points[matched]


def _overlap(first: Keypoints, second: Keypoints, matched: Floats) -> bool:
    # What keeps its place is either a copy, which agrees all over, or belongs to the microscope.
    moved = np.linalg.norm(matched[:, 0] - matched[:, 1], axis=1) > _TOLERANCE
    if np.count_nonzero(~moved) >= _FEWEST_MATCHES:
        if _agree(first, second, _placement(matched[~moved]), _COPY_CORRELATION):
            return True
        matched = matched[moved]
    return _agree(first, second, _placement(matched), _OVERLAP_CORRELATION)


def _placement(matched: Floats) -> Floats | None:
    """The turn, zoom and shift that enough of the matches agree on."""
    if len(matched) < _FEWEST_MATCHES:
        return None
    source, target = np.ascontiguousarray(matched.swapaxes(0, 1))
    placement, agreeing = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=_TOLERANCE, maxIters=300)
    if placement is None or agreeing.sum() < _FEWEST_MATCHES or not 0.5 < np.hypot(*placement[0, :2]) < 2:
        return None
    return placement


def _agree(first: Keypoints, second: Keypoints, placement: Floats | None, least_correlation: float) -> bool:
    if placement is None:
        return False
    placed = cv2.warpAffine(first.detail.astype(np.float32), placement, second.detail.shape[::-1])
    inner = placed[_NUDGE:-_NUDGE, _NUDGE:-_NUDGE]
    shared = np.count_nonzero(inner)
    products = cv2.matchTemplate(second.detail.astype(np.float32), inner, cv2.TM_CCORR)
    under = second.detail[_NUDGE:-_NUDGE, _NUDGE:-_NUDGE][inner != 0]
    correlations = products / (np.linalg.norm(inner) * np.linalg.norm(under) + 1)
    # Any two sets of parallel rays or rings agree somewhat, and still do when slid along; true overlaps do not.
    nudged = max(correlations[[0, -1]].max(), correlations[:, [0, -1]].max())
    excess = correlations[_NUDGE, _NUDGE] - nudged
    return bool(excess > least_correlation and excess * shared**0.5 > _CERTAINTY)
