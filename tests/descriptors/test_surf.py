"""Against OpenCV 3.4.2's SURF, whose values oracle/make_surf.py recorded."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from edge_app.descriptors.fast_hessian import find_blobs
from edge_app.descriptors.surf import describe, orientations

ORACLE = dict(np.load(Path(__file__).with_name("oracle") / "surf.npz"))
pytestmark = pytest.mark.parametrize("picture", ["clouds", "pores"])


def counterparts(picture):
    """Our keypoint nearest to each of the oracle's in place and size, and how near it is."""
    ours = find_blobs(ORACLE[picture])
    distances = np.linalg.norm(ORACLE[f"{picture}_keypoints"][:, None, :3] - ours, axis=2)
    return ours[distances.argmin(axis=1)], distances.min(axis=1)


def test_the_same_keypoints_are_found_and_no_others(picture):
    _, distances = counterparts(picture)
    assert (distances < 0.1).mean() >= 0.98
    assert len(find_blobs(ORACLE[picture])) == pytest.approx(len(distances), rel=0.02)


def test_orientations_agree(picture):
    angles = np.degrees(orientations(cv2.integral(ORACLE[picture]), counterparts(picture)[0]))
    errors = (angles - ORACLE[f"{picture}_keypoints"][:, 3] + 180) % 360 - 180
    assert (np.abs(errors) < 10).mean() > 0.9


@pytest.mark.parametrize("length", [64, 128])
def test_descriptors_agree(picture, length):
    keypoints = counterparts(picture)[0][ORACLE[f"{picture}_described"]]
    theirs = ORACLE[f"{picture}_{length}"].astype(float)
    ours = describe(ORACLE[picture], keypoints, extended=length == 128)
    np.testing.assert_allclose(np.linalg.norm(ours, axis=1), 1, rtol=1e-5)
    assert np.median((ours * theirs).sum(axis=1) / np.linalg.norm(theirs, axis=1)) >= 0.98
