import cv2
import numpy as np


def texture(height=96, width=120, seed=0, blur=1.2):
    """Smoothed noise that uses most grey levels."""
    levels = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(height, width)), (0, 0), blur)
    return (128 + 45 * levels / levels.std()).clip(0, 255).astype(np.uint8)
