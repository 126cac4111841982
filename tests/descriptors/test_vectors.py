import numpy as np
import pytest

from edge_app.descriptors import gabor, glcm, lbp, lpq, lpq_top, mser_surf, sift, structural, surf
from edge_app.descriptors.statistics import moments
from tests.descriptors.pictures import texture

SIZES = {
    surf: {"surf": 385},
    mser_surf: {"mser_surf": 193},
    sift: {"sift": 129},
    lpq: {"lpq": 256},
    lpq_top: {"lpq_top": 256},
    lbp: {"lbp_u2": 59, "lbp_ri": 36, "lbp_riu2": 10},
    glcm: {"glcm": 24},
    gabor: {"gabor": 120},
    structural: {"structural": 5},
}
PICTURES = {
    "textured": texture(),
    "blank": np.full((80, 90), 200, np.uint8),
    "one pixel": texture()[:1, :1],
    "sliver": texture()[:4],
    "every other column": texture()[:, ::2],
}


@pytest.mark.parametrize("picture", PICTURES)
@pytest.mark.parametrize("module", SIZES, ids=lambda module: module.__name__)
def test_any_picture_gives_finite_vectors_of_the_papers_sizes(module, picture):
    vectors = module.extract(PICTURES[picture])
    assert {name: vector.shape for name, vector in vectors.items()} == {
        name: (size,) for name, size in SIZES[module].items()
    }
    assert all(vector.dtype == np.float32 and np.isfinite(vector).all() for vector in vectors.values())


@pytest.mark.parametrize("module", [sift, surf, mser_surf])
def test_only_a_picture_without_keypoints_gives_zeros(module):
    (blank,), (textured,) = module.extract(PICTURES["blank"]).values(), module.extract(texture(blur=3)).values()
    assert not blank.any()
    assert textured[0] > 5 and textured.all()


def test_moments_of_a_skewed_and_a_constant_column():
    found = moments(np.array([[0, 7], [0, 7], [0, 7], [4, 7]], np.float32))
    np.testing.assert_allclose(found.T, [[1, 3, 6 / 3**1.5, 21 / 9], [7, 0, 0, 0]], rtol=1e-6)


def test_structural_features_describe_the_cells_that_survive_erosion():
    section = np.full((100, 200), 60, np.uint8)
    section[10:30, 10:30] = section[50:58, 50:58] = 220
    section[:, 100:] = 10
    section[20:50, 120:150] = 50  # a cell in a dark corner, darker than the walls elsewhere
    areas = np.array([8 * 8, 18 * 18])
    np.testing.assert_allclose(structural.extract(section)["structural"], [2, areas.mean(), areas.var(), 0, 1])
    assert structural.extract(section, erosions=0)["structural"][0] == 3


def test_mser_finds_a_disc_at_its_centre_and_diameter():
    rows, columns = np.indices((100, 120))
    disc = (40 + 160 / (1 + np.exp(15 - np.hypot(rows - 40, columns - 70)))).astype(np.uint8)
    regions = mser_surf.find_regions(disc)
    assert np.abs(regions - (70, 40, 30)).max(axis=1).min() < 2
