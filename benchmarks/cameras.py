"""What a running camera costs: CPU when idle and under a preview, and the wait for a capture.

The USB driver and the feed are the real ones. In the device's place, MJPG frames arrive 30 times a second and OpenCV
decodes those that are retrieved, as its V4L2 backend does. The kernel's share of the work is therefore left out.
"""

import time
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import cv2
import numpy as np

from benchmarks.inputs import LIVE, Inputs, still_scene
from benchmarks.report import Row
from benchmarks.timing import mean, once, share_of_a_core
from edge_app.arrays import Image
from edge_app.cameras.feed import Feed
from edge_app.cameras.usb import UsbCamera
from edge_app.imaging.load import encode_jpeg

PERIOD = 1 / 30
SECONDS = 2


class MjpgDevice:
    """As much of `cv2.VideoCapture` as the driver uses."""

    def __init__(self, frames: list[Image]) -> None:
        self._frames = [np.frombuffer(encode_jpeg(frame, 85), np.uint8) for frame in frames]
        self._number = 0

    def open(self, *_: object) -> bool:
        return True

    set = release = open

    def get(self, setting: int) -> float:
        """A frame is stamped when it starts to arrive."""
        return (self._number - 1) * PERIOD * 1000 if setting == cv2.CAP_PROP_POS_MSEC else -1

    def grab(self) -> bool:
        self._number = int(time.monotonic() / PERIOD) + 1
        time.sleep(max(0, self._number * PERIOD - time.monotonic()))
        return True

    def retrieve(self) -> tuple[bool, Image | None]:
        return True, cv2.imdecode(self._frames[self._number % len(self._frames)], cv2.IMREAD_COLOR)


def cameras(inputs: Inputs) -> Iterator[Row]:
    """A USB camera at 1280×960, with a stand-in for the device: the kernel's work is left out."""
    folder, device = inputs.scratch(), partial(MjpgDevice, still_scene(inputs.frame(LIVE), 31))
    (node := folder / "video0").touch()
    with patch("cv2.VideoCapture", device), Feed(UsbCamera(str(node)), folder) as feed:
        feed.capture()
        yield Row("nobody looking", f"{share_of_a_core(partial(time.sleep, 0.5), SECONDS):.1%} of a core")
        for viewer, rate in (("the service", 5), ("a preview", 10), ("every frame", 60)):
            share = share_of_a_core(partial(_look, feed, rate), SECONDS)
            yield Row(f"{rate} looks a second ({viewer})", f"{share:.1%} of a core")
        waits = []
        for pause in np.linspace(0.1, 0.1 + PERIOD, 10):
            time.sleep(pause)
            waits.append(once(feed.capture))
        yield Row("wait for a fresh frame", mean(waits))


def _look(feed: Feed, rate: int) -> None:
    feed.latest()
    time.sleep(1 / rate)
