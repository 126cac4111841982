"""What a hand, a lamp and a sensor do to a picture."""

import cv2
import numpy as np


def eight_bits(values):
    return np.clip(values, 0, 255).astype(np.uint8)


def blurred(image, share):
    """Defocused by a share of the short side."""
    return cv2.GaussianBlur(image, (0, 0), share * min(image.shape[:2]))


def noisy(image, spread, seed=0):
    return eight_bits(image + spread * np.random.default_rng(seed).standard_normal((*image.shape[:2], 1), np.float32))


def compressed(image):
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 75])[1], cv2.IMREAD_COLOR)


def moved(image, angle=0, zoom=1, right=0):
    height, width = image.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle, zoom)
    turn[0, 2] += right
    return cv2.warpAffine(image, turn, (width, height), borderMode=cv2.BORDER_REFLECT)


def squared_radius(image):
    rows, columns = np.ogrid[-1 : 1 : image.shape[0] * 1j, -1 : 1 : image.shape[1] * 1j]
    return (rows**2 + columns**2)[..., None].astype(np.float32)


def badly_lit(image):
    return eight_bits(255 * (image / np.float32(255)) ** 1.3 * (1 - 0.25 * squared_radius(image)) * [0.9, 1, 1.1])


def hurried(image):
    return compressed(noisy(badly_lit(blurred(moved(image, 130, 1.12), 0.002)), 2))
