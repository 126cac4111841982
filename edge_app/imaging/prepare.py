"""Bringing a picture to the size, scale, direction and lighting that an extractor expects."""

import math

import cv2
import numpy as np

from edge_app.arrays import Floats, Image

# A frame's field over the references'. Below, too little wood is seen; above, too few pixels are left of it.
NARROWEST_FIELD, WIDEST_FIELD = 0.6, 2.5


def side_of(image: Image) -> float:
    """The side of a square with as many pixels. Unlike width or height, it hardly changes with a frame's shape."""
    return math.sqrt(image.shape[0] * image.shape[1])


def resized(image: Image, side: float) -> Image:
    """The picture at a working resolution, in much the same time however large it is."""
    shrinkage = side_of(image) / side
    width, height = (max(1, round(length / shrinkage)) for length in image.shape[1::-1])
    if (height, width) == image.shape[:2]:
        return image
    if shrinkage <= 1.25:
        return cv2.resize(image, (width, height), interpolation=cv2.INTER_CUBIC)
    # Averaging is fast only when it halves, so first sample to a size that halves to the one wanted.
    factor = 2 if shrinkage < 4 else 4
    sampling = cv2.INTER_LINEAR if shrinkage < 8 else cv2.INTER_NEAREST_EXACT  # 16 samples a pixel are enough
    image = cv2.resize(image, (factor * width, factor * height), interpolation=sampling)
    while image.shape[1] > width:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image


def at_most(image: Image, side: float) -> Image:
    return resized(image, side) if side_of(image) > side else image


def matched_field(image: Image, field_ratio: float) -> Image:
    """Crop a frame that shows `field_ratio` times the references' field; mirror out one that shows less."""
    return _framed(image, *(round(length / field_ratio) for length in image.shape[:2]))


def shaped(image: Image, height: int, width: int) -> Image:
    """The picture in a frame of this shape and at its own scale, turned on its side if it fits better so."""
    if (image.shape[0] - image.shape[1]) * (height - width) < 0:
        image = cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE)
    return _framed(image, height, width)


def _framed(image: Image, height: int, width: int) -> Image:
    """Cropped about its centre where it is too large, and mirrored out where it is too small."""
    top, left = max(0, image.shape[0] - height) // 2, max(0, image.shape[1] - width) // 2
    image = image[top : top + height, left : left + width]
    rows, columns = height - image.shape[0], width - image.shape[1]
    if not rows and not columns:
        return image
    margins = (rows // 2, rows - rows // 2, columns // 2, columns - columns // 2)
    return cv2.copyMakeBorder(image, *margins, cv2.BORDER_REFLECT)


def turned(image: Image, degrees: float, zoom: float = 1.0, interpolation: int = cv2.INTER_LINEAR) -> Image:
    """Turned about its centre, with the corners filled by mirroring."""
    height, width = image.shape[:2]
    back = cv2.getRotationMatrix2D((width / 2, height / 2), -degrees, 1 / zoom).astype(np.float32)
    columns, rows = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
    across, down = (line[0] * columns + (line[1] * rows + line[2]) for line in back)
    # OpenCV 4 and 5 round `warpAffine` differently, which LPQ and LBP notice. With fixed-point maps they agree.
    whole, fraction = cv2.convertMaps(across, down, cv2.CV_16SC2)
    return cv2.remap(image, whole, fraction, interpolation, borderMode=cv2.BORDER_REFLECT)


def upright(image: Image) -> Image:
    """Turned so that its strongest lines, the rays or else the rings, run from top to bottom."""
    # Only the central disc shows the same wood at every angle.
    height, width = image.shape[:2]
    radius = max(1, min(height, width) // 2)
    centre = image[max(0, height // 2 - radius) :, max(0, width // 2 - radius) :][: 2 * radius, : 2 * radius]
    grey = cv2.GaussianBlur(cv2.cvtColor(centre, cv2.COLOR_BGR2GRAY).astype(np.float32), (5, 5), 0.8)
    disc = cv2.circle(np.zeros_like(grey), (radius, radius), radius, (1.0,), -1)
    across, down = cv2.Scharr(grey, -1, 1, 0), cv2.Scharr(grey, -1, 0, 1)
    weight = disc / (cv2.magnitude(across, down) + 1e-3)  # so that one crack does not decide
    across_share, down_share = across * weight, down * weight
    angle = math.atan2(2 * np.vdot(across_share, down), np.vdot(across_share, across) - np.vdot(down_share, down)) / 2
    return turned(image, round(math.degrees(angle), 1))  # rounded, so that every processor turns it alike


def evenly_lit(image: Image) -> Floats:
    """`[3, height, width]` in red, green, blue order, at zero mean and unit contrast.

    Dividing each colour by its own blur removes exposure, vignetting and colour cast, and keeps the differences in
    colour between tissues.
    """
    height, width = image.shape[:2]
    light = cv2.GaussianBlur(cv2.pyrDown(cv2.pyrDown(image)).astype(np.float32)[::2, ::2], (0, 0), side_of(image) / 64)
    planes = np.empty((3, height, width), np.float32)
    for plane, colour, lighting in zip(planes[::-1], cv2.split(image), cv2.split(light), strict=True):
        np.multiply(colour, cv2.resize(1 / (lighting + 4), (width, height)), out=plane)
        plane -= cv2.mean(plane)[0]
    planes *= 1 / (math.sqrt(np.vdot(planes, planes) / planes.size) + 1e-6)
    return planes
