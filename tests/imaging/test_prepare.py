import hashlib

import cv2
import numpy as np
import pytest

from edge_app.imaging.augment import Conditions, augmented, field_conditions
from edge_app.imaging.prepare import PREPARATIONS, evenly_lit, matched_field, shaped, turned
from edge_app.simulation import draw


@pytest.fixture(scope="module")
def wood():
    return draw("Fagus sylvatica", 0, 0)


@pytest.fixture(params=PREPARATIONS)
def preparation(request):
    return PREPARATIONS[request.param]


@pytest.mark.parametrize("size", [(200, 150), (640, 480), (4000, 3000)])
def test_any_frame_size_gives_the_same_working_picture(wood, preparation, size):
    small = cv2.resize(wood, (200, 150), interpolation=cv2.INTER_AREA)
    working = preparation.resized(cv2.resize(small, size, interpolation=cv2.INTER_CUBIC), 120)
    assert working.shape == (104, 139, 3)
    assert np.abs(working - cv2.resize(small, (139, 104), interpolation=cv2.INTER_AREA).astype(int)).mean() < 3


@pytest.mark.parametrize("degrees", [0, 30, 90, 140])
def test_lines_are_turned_upright(preparation, degrees):
    stripes = np.broadcast_to((128 + 100 * np.sin(np.arange(200) / 3))[None, :, None], (200, 200, 3)).astype(np.uint8)
    centre = preparation.upright(turned(stripes, degrees))[60:140, 60:140, 0]
    assert centre.std(axis=0).mean() < 0.1 * centre.std(axis=1).mean()


def test_exposure_cast_and_vignette_are_evened_out(wood):
    relit = augmented(wood, Conditions(gains=(0.6, 0.8, 0.9), vignette=0.25), np.random.default_rng(0))
    assert np.corrcoef(evenly_lit(wood).ravel(), evenly_lit(relit).ravel())[0, 1] > 0.97
    assert np.corrcoef(wood.ravel(), relit.ravel())[0, 1] < 0.95


def test_a_wider_field_is_cropped_and_a_narrower_one_mirrored_out(wood):
    assert np.array_equal(matched_field(wood, 2), wood[120:360, 160:480])
    assert np.array_equal(matched_field(matched_field(wood, 0.8), 1.25), wood)


def test_a_frame_of_any_shape_is_brought_to_one_at_its_own_scale(wood):
    assert np.array_equal(shaped(wood[60:420], 480, 600)[60:420], wood[60:420, 20:620])
    assert np.array_equal(shaped(np.rot90(wood), 480, 640), wood)


def test_default_conditions_change_nothing(wood):
    assert np.array_equal(augmented(wood, Conditions(), np.random.default_rng(0)), wood)


def test_a_few_copies_cover_every_direction():
    directions = sorted(each.degrees % 180 for each in field_conditions(8, np.random.default_rng(0)))
    assert np.diff(directions) == pytest.approx(22.5)


@pytest.mark.parametrize(("channel", "plane"), [(2, 0), (1, 1), (0, 2)], ids=["red", "green", "blue"])
def test_the_network_gets_red_first_as_it_was_trained(wood, channel, plane):
    picture = np.full_like(wood, 128)
    picture[..., channel] = wood[..., channel]
    assert np.flatnonzero(evenly_lit(picture).std(axis=(1, 2)) > 0.1).tolist() == [plane]


@pytest.mark.parametrize(("name", "digest"), [("lanczos", "f757ea5b4250"), ("linear", "50bf876f5347")])
def test_a_named_preparation_never_changes_by_one_pixel(name, digest):
    """The same digests hold on x86 and on both Pi systems. Each size takes another way through resizing."""
    preparation, pixels = PREPARATIONS[name], hashlib.sha256()
    for shape in ((150, 201), (230, 310), (481, 640), (1203, 1601)):
        noise = np.random.RandomState(0).randint(0, 256, (*shape, 3), np.uint8)
        pixels.update(preparation.upright(preparation.resized(noise, 224)).tobytes())
    assert pixels.hexdigest()[:12] == digest
