"""The width of the field of view, from a picture of a millimetre ruler at any angle.

The picture is turned so that the marks stand upright, and read in horizontal strips. Rays and growth rings can be
evenly spaced too, so a row of marks counts only if they are also alike, straight, cleanly parted and come to an end.
Their ends also tell millimetres from half millimetres, which are shorter.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from edge_app.arrays import Flags, Floats, Image
from edge_app.errors import ImageError
from edge_app.text import Message

NO_RULER = Message("No ruler is seen. Show at least four millimetre marks and their tips, sharp and evenly lit.")

_WORKING_SIDE = 800
_STRIP = 5  # Pixels, as is the next.
_WIDEST_MARK = 121
_LEAST_CONTRAST = 0.2  # Of the background's brightness.
_FEWEST_MARKS = 3
_UNEVENNESS = 0.04  # This and the next two are shares of the distance between marks.
_MARK_WIDTHS = (0.06, 0.55)
_SHORTEST_MARK = 0.4


@dataclass(frozen=True)
class _Strips:
    """`[strip, column]`, NaN outside the picture."""

    brightness: Floats
    darkness: Floats
    """How far below the background beside it each place lies, as a share of that background."""


@dataclass(frozen=True)
class _Row:
    """Evenly spaced marks that one strip crosses."""

    strip: int
    centres: Floats
    pitch: float
    contrast: float


def measure_field_width(image: Image) -> float:
    """How many millimetres the frame is wide. Raises `ImageError`, with the text of `NO_RULER`, if it cannot tell."""
    scale = _WORKING_SIDE / max(image.shape[:2])
    size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    grey = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1)
    angle = _main_angle(grey)
    # The ruler's edge may be a stronger line than its marks, and the marks may be white.
    views = [_strips(shades, angle + turn) for turn in (0, 90) for shades in (grey, grey.max() + grey.min() - grey)]
    rows = [(strips, row) for strips in views for row in _rows(strips)]
    most = max((len(row.centres) for _, row in rows), default=0)
    # Long marks alone make even rows too, but sparser ones.
    readings = [_millimetre(strips, row) for strips, row in rows if len(row.centres) > 0.7 * most]
    millimetres = [reading for reading in readings if reading]
    if len(millimetres) < 2 or max(millimetres) > 1.1 * min(millimetres):
        raise ImageError(str(NO_RULER))
    return size[0] / float(np.median(millimetres))


def _main_angle(grey: Floats) -> float:
    """The commonest direction of strong edges, in degrees, up to a quarter turn."""
    strength, angle = cv2.cartToPolar(cv2.Scharr(grey, -1, 1, 0), cv2.Scharr(grey, -1, 0, 1), angleInDegrees=True)
    votes = np.bincount(angle.round().astype(int).ravel() % 90, strength.ravel() ** 3, 90)
    return float(np.convolve(np.pad(votes, 2, "wrap"), [1, 2, 3, 2, 1], "valid").argmax())


def _strips(grey: Floats, angle: float) -> _Strips:
    height, width = grey.shape
    count = int(np.hypot(width, height)) // _STRIP + 1
    side = count * _STRIP
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1)
    turn[:, 2] += (side - width) / 2, (side - height) / 2
    brightness = cv2.warpAffine(grey, turn, (side, side), borderValue=(np.nan,)).reshape(count, _STRIP, side).mean(1)
    background = cv2.morphologyEx(np.nan_to_num(brightness), cv2.MORPH_CLOSE, np.ones((1, _WIDEST_MARK), np.uint8))
    return _Strips(brightness, (background - brightness) / (background + 10))


def _rows(strips: _Strips) -> Iterator[_Row]:
    for strip, darkness in enumerate(strips.darkness):
        contrast = np.nan_to_num(darkness).max()
        starts, ends = np.flatnonzero(np.diff(darkness > contrast / 2, prepend=False, append=False)).reshape(-1, 2).T
        edged = np.pad(darkness, 1, constant_values=np.nan)
        whole = np.isfinite(edged[starts] + edged[ends + 1])
        starts, ends = starts[whole], ends[whole]
        if contrast < _LEAST_CONTRAST or len(starts) < _FEWEST_MARKS:
            continue
        centres, widths = (starts + ends - 1) / 2, ends - starts
        pitch = np.polyfit(np.arange(len(centres)), centres, 1)[0]
        if (
            np.abs(np.diff(centres) - pitch).max() < _UNEVENNESS * pitch + 0.6
            and widths.max() <= 2 * widths.min() + 1
            and _MARK_WIDTHS[0] < np.median(widths) / pitch < _MARK_WIDTHS[1]
            and np.percentile(darkness[starts[0] : ends[-1]], 30) < 0.15 * contrast
        ):
            yield _Row(strip, centres, pitch, contrast)


def _millimetre(strips: _Strips, row: _Row) -> float | None:
    """Pixels to the millimetre, if the row's marks run and end as a metric ruler's do."""
    columns = row.centres.round().astype(int)
    # Both are `[strip, mark]`. A line that has only curved aside is neither.
    present = strips.darkness[:, columns] > row.contrast / 2
    for outward in (present[row.strip :], present[row.strip :: -1]):
        np.logical_and.accumulate(outward, out=outward)  # A numeral in line with a mark is no part of it.
    nearby = cv2.dilate(np.nan_to_num(strips.darkness), np.ones((1, int(row.pitch / 2) * 2 + 1), np.uint8))
    between = (columns[:-1] + columns[1:]) // 2
    backdrop = np.interp(columns, between, strips.brightness[row.strip, between])
    gone = (nearby[:, columns] < row.contrast / 3) & (np.abs(strips.brightness[:, columns] / backdrop - 1) < 0.2)

    straight = present.mean(axis=1) > 0.7
    if straight.sum() * _STRIP < _SHORTEST_MARK * row.pitch:
        return None
    millimetre = row.pitch
    if (long := _every_other(present, gone)) is not None:
        millimetre, present, gone = 2 * row.pitch, present[:, long::2], gone[:, long::2]
        if _every_other(present, gone) is not None:  # Only inches are halved again.
            return None
    # Two neighbours that end together, with bare ruler beyond, are both whole millimetres.
    both_present, both_gone = present[:, 1:] & present[:, :-1], gone[:, 1:] & gone[:, :-1]
    step = 2 + int(0.1 * row.pitch / _STRIP)
    tips = (both_present[step:] & both_gone[:-step]) | (both_present[:-step] & both_gone[step:])
    return millimetre if tips.any(axis=0).sum() >= max(1, tips.shape[1] // 3) else None


def _every_other(present: Flags, gone: Flags) -> int | None:
    """If alternate marks are longer, whether those are the even (0) or the odd (1) ones."""
    for long in (0, 1):
        skipping = present[:, long:-2:2] & gone[:, long + 1 : -1 : 2] & present[:, long + 2 :: 2]
        if np.any(skipping.any(axis=1) & ~present[:, 1 - long :: 2].any(axis=1)):
            return long
    return None
