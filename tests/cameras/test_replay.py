from pathlib import Path

import cv2
import numpy as np
import pytest

from edge_app.cameras.choice import choose_camera
from edge_app.cameras.feed import Feed
from edge_app.cameras.state import CameraFault
from edge_app.errors import UsageError
from tests.cameras.fakes import colour_of
from tests.cameras.waiting import reaches, wait_for


def plain(colour):
    return np.full((48, 64, 3), colour, np.uint8)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "tábuas de ipê"
    (folder / "c").mkdir(parents=True)
    for name, level in {"a.png": 50, "b.PNG": 100, "c/1.png": 150}.items():
        (folder / name).write_bytes(cv2.imencode(".png", plain(level))[1])
    for clutter in ("._a.png", "Thumbs.db", "notes.txt"):
        (folder / clutter).write_text("clutter")
    return folder


def test_a_folder_shows_each_picture_until_it_is_captured(folder, home):
    with Feed(choose_camera(str(folder)), home) as feed:
        wait_for(lambda: (frame := feed.latest()) and frame.number > 3)
        assert colour_of(feed.latest())[0] == 50
        frames = [feed.capture() for _ in range(4)]
        wait_for(lambda: colour_of(feed.latest())[0] == 100)
    seen = [(Path(frame.settings["file"]).name, colour_of(frame)[0]) for frame in frames]
    assert seen == [("a.png", 50), ("b.PNG", 100), ("1.png", 150), ("a.png", 50)]


def test_a_damaged_picture_fails_its_own_capture_only(folder, home):
    (folder / "a.png").write_bytes((folder / "a.png").read_bytes()[:60])
    with Feed(choose_camera(str(folder)), home) as feed:
        with pytest.raises(CameraFault, match=r"a\.png"):
            feed.capture()
        assert colour_of(feed.capture())[0] == 100


def test_one_picture(folder, home):
    with Feed(choose_camera(str(folder / "b.PNG")), home) as feed:
        assert [colour_of(feed.capture())[0] for _ in range(2)] == [100, 100]


def test_an_empty_folder_says_so_until_it_is_filled(tmp_path, home):
    (empty := tmp_path / "empty").mkdir()
    with Feed(choose_camera(str(empty)), home) as feed:
        assert "no pictures" in str(reaches(feed, "absent").message)
        cv2.imwrite(str(empty / "new.png"), plain(80))
        reaches(feed, "ok")


def test_a_video_plays_in_order_and_starts_again(tmp_path, home):
    writer = cv2.VideoWriter(str(tmp_path / "cut.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 60, (64, 48))
    for number in range(5):
        writer.write(plain((40 + 40 * number, 100, 20)))
    writer.release()
    with Feed(choose_camera(str(tmp_path / "cut.avi")), home) as feed:
        for _ in range(8):
            frame = feed.capture()
            assert colour_of(frame) == (40 + 40 * frame.settings["frame"], 100, 20)
        wait_for(lambda: feed.driver.rerun)


def test_a_file_that_is_no_video(tmp_path, home):
    (tmp_path / "notes.avi").write_text("not a video")
    with Feed(choose_camera(str(tmp_path / "notes.avi")), home) as feed:
        assert "cannot be read as a video" in str(reaches(feed, "absent").message)


@pytest.mark.parametrize("choice", ["", "webcam", "pi:left", "simulated:oak", "/no/such/folder"])
def test_a_choice_that_can_never_work_is_refused(choice):
    with pytest.raises(UsageError, match="usb, pi, simulated"):
        choose_camera(choice)
