import cv2
import numpy as np
import pytest

from edge_app.descriptors import gabor
from tests.descriptors.pictures import texture


def convolved(grey, scale, orientation):
    """The response at every pixel to the whole 64 × 64 wavelet."""
    y, x = np.indices((64, 64)) - 32
    frequency, angle, sigma = np.pi / 2 / 2 ** (scale / 2), np.pi * orientation / 8, 2 * np.pi
    envelope = frequency**2 / sigma**2 * np.exp(-(frequency**2) * (x**2 + y**2) / (2 * sigma**2))
    wavelet = envelope * np.exp(1j * frequency * (x * np.cos(angle) + y * np.sin(angle)))
    real, imaginary = (cv2.filter2D(grey - grey.mean(), -1, part.copy()) for part in (wavelet.real, wavelet.imag))
    return real + 1j * imaginary


@pytest.mark.parametrize("scale", range(5))
def test_responses_agree_with_direct_convolution(scale):
    grey = texture(83, 101)
    direct = np.array([convolved(grey, scale, orientation)[::4, ::4] for orientation in range(8)])
    np.testing.assert_allclose(gabor.gabor_responses(grey, gabor.FREQUENCIES[scale]), direct, atol=1e-3)


def test_moments_of_every_fourth_pixel_stand_for_all_pixels():
    grey = texture(320, 320, blur=0.7)
    found = gabor.extract(grey)["gabor"].reshape(5, 8, 3)
    for scale, orientation in [(0, 0), (1, 3), (2, 4), (3, 6), (4, 7)]:
        size = np.abs(convolved(grey, scale, orientation))
        skewness = ((size - size.mean()) ** 3).mean() / size.std() ** 3
        np.testing.assert_allclose(found[scale, orientation, :2], [size.mean(), size.var()], rtol=0.04)
        assert found[scale, orientation, 2] == pytest.approx(skewness, abs=0.15)
