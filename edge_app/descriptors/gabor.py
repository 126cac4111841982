"""Gabor wavelets at five scales and eight orientations in a 64 × 64 mask: three moments of each response's size."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_app.arrays import Floats, Image
from edge_app.descriptors.statistics import moments

MASK = 64
FREQUENCIES = np.pi / 2 / np.sqrt(2) ** np.arange(5)  # radians a pixel; the envelope's deviation is one wavelength
ORIENTATIONS = np.pi * np.arange(8) / 8
STRIDE = 4  # the narrowest envelope's deviation: a response's size hardly changes over less
STRIP = 8  # rows of responses that stay in the processor's cache


def extract(grey: Image) -> dict[str, Floats]:
    """120 values: for each scale and then each orientation, the mean, variance and skewness."""
    sizes = [np.abs(gabor_responses(grey, frequency)).reshape(len(ORIENTATIONS), -1) for frequency in FREQUENCIES]
    return {"gabor": moments(np.concatenate(sizes).T)[:3].T.ravel()}


def gabor_responses(grey: Image, frequency: float) -> Floats:
    """`[orientation, row, column]`: the complex responses at every `STRIDE`th pixel, with the borders mirrored.

    A wavelet with a round envelope is a wave down times a wave across, so two passes of 64 taps do for 4,096.
    """
    offsets = np.arange(MASK) - MASK // 2
    deviation = 2 * np.pi / frequency
    envelope = np.exp(-0.5 * (offsets / deviation) ** 2) / deviation
    phases = frequency * np.array([np.sin(ORIENTATIONS), np.cos(ORIENTATIONS)])[..., None] * offsets
    down, across = (envelope * np.exp(1j * phases)).astype(np.complex64)
    # The mask cuts the widest envelopes short, so they would respond to plain brightness.
    centred = np.subtract(grey, cv2.mean(grey)[0], dtype=np.float32)
    before, after = MASK // 2, MASK // 2 - 1
    padded = cv2.copyMakeBorder(centred, before, after, before, after, cv2.BORDER_REFLECT_101)
    rows = sliding_window_view(padded, MASK, axis=0)[::STRIDE]
    # Real and imaginary taps lie side by side, so a real product can be read as complex.
    taps = np.ascontiguousarray(down.T).view(np.float32)
    strips = []
    for top in range(0, len(rows), STRIP):
        columns = np.ascontiguousarray((rows[top : top + STRIP] @ taps).view(np.complex64).T)
        strips.append(sliding_window_view(columns, MASK, axis=1)[:, ::STRIDE] @ across[:, None, :, None])
    return np.concatenate(strips, axis=2)[..., 0].swapaxes(1, 2)
