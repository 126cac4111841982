"""TIFF as scientific software writes it. tifffile comes with scikit-image."""

import io

import numpy as np
import pytest
import tifffile

from edge_app.errors import ImageError
from edge_app.imaging.load import decode_image

RGB = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
DEEP = RGB.astype(np.uint16) * 257
PLANAR = {"planarconfig": "separate", "photometric": "rgb"}


def decoded(pixels, options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, **options)
    return decode_image(file.getvalue(), "section.tif")


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (RGB, {"tile": (16, 16)}),
        (DEEP, {"tile": (16, 16)}),
        (RGB, {"bigtiff": True}),
        (DEEP, {"byteorder": ">"}),
        (RGB.transpose(2, 0, 1), PLANAR),
    ],
)
def test_layout_does_not_change_the_pixels(pixels, options):
    np.testing.assert_array_equal(decoded(pixels, options)[..., ::-1], RGB)


@pytest.mark.parametrize(
    ("pixels", "options"),
    [(DEEP.transpose(2, 0, 1), PLANAR), (DEEP[..., 0], {"photometric": "miniswhite"}), (RGB[..., 0].astype("i2"), {})],
)
def test_layouts_that_would_be_misread_are_refused(pixels, options):
    with pytest.raises(ImageError, match="save it as PNG"):
        decoded(pixels, options)
