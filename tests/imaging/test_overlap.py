import pickle

import cv2
import numpy as np
import pytest

from edge_app.imaging.overlap import keypoints, overlap_groups
from edge_app.simulation import draw
from tests.imaging.pictures import hurried

WOOD = draw("Tectona grandis", 0, 0)
OTHER = draw("Tectona grandis", 0, 1)


def groups(*images):
    return overlap_groups([keypoints(image) for image in images])


def test_copies_join_however_they_were_taken():
    assert groups(OTHER, WOOD, hurried(WOOD), WOOD, cv2.resize(WOOD, (1600, 1200)), OTHER) == [0, 1, 1, 1, 1, 0]


def test_pictures_join_through_a_third():
    left, middle, right = WOOD[:, :300], WOOD[:, 170:470], WOOD[:, 340:]
    assert groups(left, right) == [0, 1]
    assert groups(left, right, OTHER[:, :300], middle) == [0, 0, 1, 0]


@pytest.mark.parametrize("species", ["Picea abies", "Pinus sylvestris", "Swietenia macrophylla", "Lophira alata"])
def test_regular_anatomy_does_not_join_different_pieces(species):
    assert groups(*(draw(species, 0, spot) for spot in range(6))) == list(range(6))


def test_a_scale_bar_neither_joins_pictures_nor_hides_an_overlap():
    def labelled(image):
        image = cv2.rectangle(image.copy(), (0, 430), (480, 480), (0, 0, 0), cv2.FILLED)
        return cv2.putText(image, "15kV x100 |--500um--| Lab 7", (5, 465), 0, 0.9, (255, 255, 255), 2)

    assert groups(labelled(WOOD[:, :480]), labelled(OTHER[:, :480]), labelled(WOOD[:, 160:])) == [0, 1, 0]


def test_nothing_to_match():
    assert groups() == []
    assert groups(WOOD) == [0]
    assert groups(np.zeros_like(WOOD), WOOD[:1], WOOD[:8, :8], WOOD) == [0, 1, 2, 3]


def test_keypoints_travel_between_processes_in_little_space():
    packed = pickle.dumps(keypoints(WOOD))
    assert len(packed) < 80_000
    assert overlap_groups([pickle.loads(packed), keypoints(WOOD)]) == [0, 0]
