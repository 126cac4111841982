import numpy as np
import pytest
from skimage.feature import graycomatrix, graycoprops, local_binary_pattern

from edge_app.descriptors import glcm, lbp
from tests.descriptors.pictures import texture

NOISE = np.random.default_rng(0).integers(0, 256, (150, 160), dtype=np.uint8)


@pytest.mark.parametrize("radius", [1, 2, 3, 5])
def test_lbp_codes_agree(radius):
    theirs = local_binary_pattern(NOISE, 8, radius)[radius:-radius, radius:-radius]
    assert (lbp.lbp_codes(NOISE, radius) == theirs).mean() > 0.999  # exact ties fall to rounding there


@pytest.mark.parametrize(("name", "method"), [("lbp_u2", "nri_uniform"), ("lbp_ri", "ror"), ("lbp_riu2", "uniform")])
def test_lbp_variants_group_the_codes_alike(name, method):
    codes = local_binary_pattern(NOISE, 8, 2)[2:-2, 2:-2].astype(int)
    theirs = local_binary_pattern(NOISE, 8, 2, method)[2:-2, 2:-2]
    ours = lbp.extract(NOISE)[name]
    assert len(set(zip(lbp.BINS[name][codes].ravel(), theirs.ravel(), strict=True))) == len(ours)
    counts = np.unique(theirs, return_counts=True)[1]
    np.testing.assert_allclose(np.sort(ours), np.sort(counts) / theirs.size, atol=2e-4)


def test_a_neighbour_equal_to_the_centre_counts_as_brighter():
    assert all((lbp.lbp_codes(np.full((9, 9), level, np.uint8), 2) == 255).all() for level in range(256))


@pytest.mark.parametrize("distance", [1, 5, 6])
def test_glcm_statistics_agree(distance):
    grey = texture()
    matrices = graycomatrix(grey, [distance], np.radians([0, 45, 90, 135]), normed=True)
    step = np.subtract.outer(np.arange(256), np.arange(256))
    theirs = [graycoprops(matrices, name)[0] for name in ("contrast", "ASM", "entropy", "homogeneity")]
    theirs += [np.einsum("ij,ijda->a", step**3, matrices), matrices.max(axis=(0, 1, 2))]
    np.testing.assert_allclose(glcm.extract(grey, distance)["glcm"].reshape(4, 6).T, theirs, rtol=1e-4)
