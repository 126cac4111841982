import numpy as np
import pytest

from edge_app import simulation
from edge_app.cameras.choice import choose_camera
from edge_app.cameras.feed import Feed
from edge_app.errors import UsageError


def test_a_capture_shows_what_was_last_placed_and_is_marked(home):
    camera = choose_camera("simulated")
    stranger = simulation.STRANGERS[0]
    with Feed(camera, home) as feed:
        first = feed.capture()
        camera.place(stranger, tree=7)
        camera.move()
        moved = feed.capture()
        camera.next_board()
        following = feed.capture()
        camera.place_ruler()
        camera.move()
        ruler = feed.capture()
    assert (first.simulated, first.field_width_mm) == (True, simulation.FIELD_WIDTH_MM)
    assert moved.settings == {"species": stranger, "tree": 7, "spot": 1}
    assert np.array_equal(moved.image, simulation.draw(stranger, 7, 1))
    assert following.settings["species"] != first.settings["species"]
    assert np.array_equal(ruler.image, simulation.draw_ruler())


def test_a_species_that_it_cannot_draw_is_refused():
    with pytest.raises(UsageError, match="Cedrela"):
        choose_camera("simulated").place("Cedrela inventa")
