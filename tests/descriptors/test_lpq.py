import cv2
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from edge_app.descriptors import lpq, lpq_top
from tests.descriptors.pictures import texture


def fourier_coefficients(windows):
    """The short-term Fourier transform by a plain FFT of each window, with its origin moved to the centre."""
    spectra = np.fft.fft2(np.fft.ifftshift(windows, axes=(-2, -1)))
    lowest = [spectra[..., down, across] for down, across in ((0, 1), (1, 0), (1, 1), (-1, 1))]
    return np.stack([part for value in lowest for part in (value.real, value.imag)], axis=-1)


def direct_codes(grey, window, correlation):
    coefficients = fourier_coefficients(sliding_window_view(grey.astype(float), (window, window)))
    return (coefficients @ lpq.decorrelation(window, correlation).T > 0) @ (1 << np.arange(8))


@pytest.mark.parametrize(("window", "correlation"), [(3, 0.9), (5, 0.1), (13, 0.9)])
def test_codes_agree_with_a_direct_short_term_fourier_transform(window, correlation):
    grey = np.random.default_rng(0).integers(0, 256, (60, 70), dtype=np.uint8)
    agreeing = lpq.lpq_codes(grey, window, correlation) == direct_codes(grey, window, correlation)
    assert agreeing.mean() > (0.95 if window == 3 else 0.995)  # in so small a window many coefficients are exactly zero


@pytest.mark.parametrize(("module", "window", "correlation"), [(lpq, 13, 0.9), (lpq_top, 5, 0.1)])
def test_strips_count_every_pixel_once(module, window, correlation):
    grey = texture(150, 700)
    codes = lpq.lpq_codes(grey, window, correlation)
    (histogram,) = module.extract(grey).values()
    np.testing.assert_allclose(histogram * codes.size, np.bincount(codes.ravel(), minlength=256), atol=1.5)


def test_decorrelation_diagonalises_the_model_covariance():
    impulses = fourier_coefficients(np.eye(49).reshape(49, 7, 7))
    places = np.argwhere(np.ones((7, 7)))
    pixels = 0.9 ** np.linalg.norm(places[:, None] - places, axis=2)
    rotation = lpq.decorrelation(7, 0.9)
    covariance = rotation @ impulses.T @ pixels @ impulses @ rotation.T
    np.testing.assert_allclose(covariance, np.diag(np.diag(covariance)), atol=1e-3)
    np.testing.assert_allclose(rotation @ rotation.T, np.eye(8), atol=1e-9)


def test_blur_changes_the_histogram_less_than_another_texture_does():
    grey = texture(200, 200, blur=2)
    sharp, blurred, other = (
        lpq.extract(picture)["lpq"] for picture in (grey, cv2.blur(grey, (3, 3)), texture(200, 200, blur=4))
    )
    assert np.abs(sharp - blurred).sum() < np.abs(sharp - other).sum() / 2


def test_flat_patches_give_one_code_whatever_the_rounding():
    assert all(lpq.extract(np.full((40, 40), level, np.uint8))["lpq"][0] == 1 for level in (0, 77, 255))
