"""Statistical moments, by which several descriptors sum up a varying number of things in a fixed length."""

import numpy as np

from edge_app.arrays import Floats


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
