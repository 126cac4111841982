"""The quality gate and the live meter: is this frame fit to judge, and if not, what should the inspector change?"""

from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from edge_app.arrays import Floats, Image
from edge_app.text import Message

SMALLEST_SIDE = 96
_LONGEST_STRIP = 50  # Length over breadth. Scaled to a working size, a longer one has too few rows to judge.

_SAMPLED_PIXELS = 320 * 240
_NOISE_GAINS = (0.638, 0.104, 0.0237)  # The variance that unit white noise leaves at each level of `_detail`.
_USUAL_NOISE = 8.0  # Grey levels, as is the next.
_LEAST_DETAIL = 2.0
_NOISE_DOUBT = 0.04  # The noise is only estimated, so detail must clear it by this share.
# Fine detail over middle detail: wood gives 0.6 to 2, and about 0.45 once blurred by 1% of the frame's short side.
_LEAST_SHARPNESS = 0.52
_BLACK, _DIM, _BRIGHT = 0.05, 0.12, 0.9  # Mean light.
_WHITE = 245
_GLARE_PATCH, _GLARE_ANYWHERE = 0.3, 0.88  # Shares of the frame.


class Fault(StrEnum):
    OUT_OF_FOCUS = "out_of_focus"
    DARK = "dark"
    GLARE = "glare"
    BLANK = "blank"
    TOO_SMALL = "too_small"


_HINTS = {
    Fault.OUT_OF_FOCUS: Message("The picture is out of focus: refocus and hold still."),
    Fault.DARK: Message("The picture is too dark: turn the light up."),
    Fault.GLARE: Message("The picture has too much glare: turn the light down or dry the surface."),
    Fault.BLANK: Message("The picture is blank: put the microscope on freshly cut end grain."),
    Fault.TOO_SMALL: Message("The picture is too small to show the wood's structure."),
}


@dataclass(frozen=True)
class Quality:
    focus: float
    """From 0 (no detail) to 1 (crisp)."""
    light: float
    """From 0 (black) to 1 (white)."""
    fault: Fault | None
    """Why the frame is unusable, if it is."""

    @property
    def hint(self) -> Message | None:
        """The fault and its remedy, for the inspector."""
        return _HINTS[self.fault] if self.fault else None


def assess(image: Image) -> Quality:
    """Judge a BGR frame from a fixed number of its pixels, so that any size costs about the same."""
    height, width = image.shape[:2]
    if min(height, width) < max(SMALLEST_SIDE, max(height, width) / _LONGEST_STRIP):
        return Quality(0.0, float(image.mean()) / 255, Fault.TOO_SMALL)
    # Picking pixels, unlike averaging them, leaves sensor noise white, so that it can be subtracted.
    scale = min(1.0, (_SAMPLED_PIXELS / (height * width)) ** 0.5)
    grey = cv2.cvtColor(
        cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST), cv2.COLOR_BGR2GRAY
    )
    light = cv2.mean(grey)[0] / 255

    noise = _noise(grey)
    if noise > _USUAL_NOISE:  # It may be tiny cells, which only look like noise once sampled.
        centre = image[height // 2 - 48 : height // 2 + 48, width // 2 - 48 : width // 2 + 48]
        noise = min(noise, max(_USUAL_NOISE, _noise(cv2.cvtColor(centre, cv2.COLOR_BGR2GRAY))))
    fine, middle, coarse = _detail(grey, noise)

    # Compressed noise is no longer white and passes for detail, the more so the finer the level.
    blank = max(fine / 3.5, middle / 1.5, coarse) < _LEAST_DETAIL + _NOISE_DOUBT * noise
    sharpness = 0.0 if blank else fine / max(middle, _LEAST_DETAIL)
    if not blank and middle < _LEAST_SHARPNESS * coarse:  # So blurred that any fine detail is compressed noise.
        sharpness = min(sharpness, middle / coarse)
    focus = float(np.interp(sharpness, (0.3, 1.3), (0, 1)))

    # Poor light is the likelier cause of lost detail, and the one to mend first.
    poor = sharpness < _LEAST_SHARPNESS
    if light < (_DIM if poor else _BLACK):
        return Quality(focus, light, Fault.DARK)
    if _burnt_out(grey) or (poor and light > _BRIGHT):
        return Quality(focus, light, Fault.GLARE)
    return Quality(focus, light, Fault.BLANK if blank else Fault.OUT_OF_FOCUS if poor else None)


def _noise(grey: Image) -> float:
    """The standard deviation of white noise, by Immerkær's filter (1996), to which smooth structure is invisible."""
    response = cv2.Sobel(grey, cv2.CV_16S, 2, 2, ksize=3)
    return float(cv2.norm(response, cv2.NORM_L1) / response.size * (np.pi / 2) ** 0.5 / 6)


def _detail(grey: Image, noise: float) -> list[float]:
    """The Laplacian's spread at a half, a quarter and an eighth of the size, less what the noise put there."""
    level: Floats = grey.astype(np.float32)
    spreads = []
    for gain in _NOISE_GAINS:
        level = cv2.pyrDown(level)
        spread = cv2.meanStdDev(cv2.Laplacian(level, -1)[1:-1, 1:-1])[1].item()
        spreads.append(max(0.0, spread**2 - gain * noise**2) ** 0.5)
    return spreads


def _burnt_out(grey: Image) -> bool:
    """A thin section's lumens are white too, but walls divide them; glare is one wide patch or nearly everything."""
    white = (grey >= _WHITE).view(np.uint8)
    share = cv2.countNonZero(white) / white.size
    if not _GLARE_PATCH < share < _GLARE_ANYWHERE:
        return share >= _GLARE_ANYWHERE
    side = min(white.shape) // 4
    patches = cv2.morphologyEx(cv2.medianBlur(white, 3), cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    return cv2.countNonZero(patches) / white.size > _GLARE_PATCH
