import cv2
import numpy as np
import pytest

from edge_app.errors import ImageError
from edge_app.imaging.ruler import measure_field_width
from edge_app.simulation import FIELD_WIDTH_MM, PRACTICE_SPECIES, STRANGERS, draw, draw_ruler
from tests.imaging.pictures import badly_lit, blurred, compressed, moved, noisy

PLAIN = np.full((480, 640, 3), 200, np.uint8)


def marked(lengths, pitch, top=100):
    image = PLAIN.copy()
    for number, column in enumerate(range(30, 620, pitch)):
        image[top : top + lengths[number % len(lengths)], column : column + pitch // 6] = 40
    return image


def test_the_practice_ruler_gives_the_simulated_field():
    assert measure_field_width(draw_ruler()) == pytest.approx(FIELD_WIDTH_MM, rel=0.005)


@pytest.mark.parametrize("halves", [False, True])
@pytest.mark.parametrize(("width", "angle"), [(4.5, 0), (6, 45), (7.3, 90), (11, 163), (20, 250)])
def test_any_angle_and_magnification(width, angle, halves):
    picture = compressed(noisy(badly_lit(blurred(draw_ruler(width, angle, halves=halves), 0.002)), 3))
    assert measure_field_width(picture) == pytest.approx(width, rel=0.005)


def test_white_marks_and_other_frame_shapes():
    ruler = draw_ruler(8, 20)
    assert measure_field_width(255 - ruler) == pytest.approx(8, rel=0.005)
    assert measure_field_width(cv2.resize(ruler, (2560, 1920))) == pytest.approx(8, rel=0.005)
    assert measure_field_width(cv2.transpose(ruler)) == pytest.approx(6, rel=0.005)


def test_numerals_and_wood_beside_the_marks():
    picture = marked([110, 110, 110, 110, 160], 64)
    picture[:100] = draw("Quercus alba", 0, 0)[:100]
    for column in (222, 350):  # In line with every other mark, as half millimetres' neighbours would be.
        picture[300:420, column : column + 10] = 40
    assert measure_field_width(picture) == pytest.approx(10, rel=0.005)


@pytest.mark.parametrize(
    "picture",
    [
        pytest.param(PLAIN, id="blank"),
        pytest.param(PLAIN[:1, :1], id="one pixel"),
        pytest.param(noisy(PLAIN, 30), id="noise"),
        pytest.param(marked([480], 60, top=0), id="perfectly even rays"),
        pytest.param(moved(marked([480], 60, top=0), 30, 1.6), id="slanting rays"),
        pytest.param(marked([240, 70, 120, 70, 170, 70, 120, 70], 48), id="inches"),
        pytest.param(draw_ruler(1.8), id="two marks"),
        pytest.param(draw_ruler(4, 0, halves=True)[:190], id="tips out of the frame"),
    ],
)
def test_what_is_not_a_millimetre_ruler_is_refused(picture):
    with pytest.raises(ImageError, match="No ruler is seen"):
        measure_field_width(picture)


@pytest.mark.parametrize("species", PRACTICE_SPECIES + STRANGERS)
def test_wood_is_refused(species):
    with pytest.raises(ImageError, match="No ruler is seen"):
        measure_field_width(draw(species, 6, 0))
