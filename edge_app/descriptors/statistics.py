"""Histograms and moments, by which descriptors sum up a varying number of things in a vector of fixed length."""

import cv2
import numpy as np

from edge_app.arrays import Floats, Image


def moments(samples: Floats) -> Floats:
    """`[4, column]`: mean, variance, skewness and kurtosis down the rows; zero where too few samples define them."""
    count = max(len(samples), 1)
    mean = samples.sum(axis=0, dtype=np.float64) / count
    deviations = samples - mean.astype(np.float32)
    squares = deviations * deviations
    variance = squares.sum(axis=0, dtype=np.float64) / count
    spread = np.where(variance > 1e-12, variance, np.inf)
    skewness = np.einsum("ij,ij->j", squares, deviations) / count / spread**1.5
    kurtosis = np.einsum("ij,ij->j", squares, squares) / count / spread**2
    return np.array([mean, variance, skewness, kurtosis], np.float32)


def after_count(count: int, statistics: Floats) -> Floats:
    """One vector: how many things were found, then their statistics."""
    return np.append(count, statistics).astype(np.float32)


def count_codes(codes: Image) -> Floats:
    """`[256]`: how often each code occurs. Several times as fast as `numpy.bincount`."""
    return cv2.calcHist([codes], [0], None, [256], [0, 256]).ravel().astype(np.float64)


def shares(counts: Floats) -> Floats:
    """Counts scaled to sum to one; all zero where the picture was too small to hold one neighbourhood."""
    return np.asarray(counts / max(counts.sum(), 1), np.float32)
