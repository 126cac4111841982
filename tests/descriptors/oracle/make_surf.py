"""Writes surf.npz: OpenCV's own SURF on two generated pictures.

Run it under Python 3.7 with opencv-contrib-python-headless==3.4.2.17, the last wheel to include SURF.
"""

from pathlib import Path

import cv2
import numpy as np

KEPT = 120  # descriptors a picture, spread over all strengths of keypoint


def clouds(random, shape, sizes):
    layers = [cv2.GaussianBlur(random.randn(*shape), (0, 0), size) for size in sizes]
    return sum(layer / layer.std() for layer in layers)


def pores(random, shape):
    picture = 170 + 6 * clouds(random, shape, (1, 5))
    for _ in range(70):
        centre = (random.randint(shape[1]), random.randint(shape[0]))
        axes = (random.randint(2, 12), random.randint(2, 12))
        cv2.ellipse(picture, centre, axes, random.randint(180), 0, 360, random.randint(20, 255), -1)
    return cv2.GaussianBlur(picture, (0, 0), 0.8)


def main():
    random = np.random.RandomState(0)
    pictures = {"clouds": 128 + 20 * clouds(random, (144, 192), (1, 3, 8)), "pores": pores(random, (181, 203))}
    values = {}
    for name, levels in pictures.items():
        grey = values[name] = levels.clip(0, 255).astype(np.uint8)
        for length in (64, 128):
            keypoints, descriptors = cv2.xfeatures2d.SURF_create(extended=length == 128).detectAndCompute(grey, None)
            kept = np.linspace(0, len(keypoints) - 1, KEPT).astype(int)
            values[f"{name}_{length}"] = np.rint(127 * descriptors[kept]).astype(np.int8)
        values[f"{name}_keypoints"] = np.float32([(*point.pt, point.size, point.angle) for point in keypoints])
        values[f"{name}_described"] = kept
    np.savez_compressed(str(Path(__file__).with_name("surf.npz")), **values)


if __name__ == "__main__":
    main()
