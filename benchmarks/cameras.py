"""What a running camera costs: CPU when idle and under a preview, and the wait for a capture.

The USB driver and the feed are the real ones. In the device's place, MJPG frames arrive 30 times a second and OpenCV
decodes those that are retrieved, as its V4L2 backend does. The kernel's share of the work is therefore left out.
"""

import statistics
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from edge_app import simulation
from edge_app.arrays import Image
from edge_app.cameras.driver import DEFAULT_SIZE
from edge_app.cameras.feed import Feed
from edge_app.cameras.usb import UsbCamera

PERIOD = 1 / 30
SECONDS = 5


class MjpgDevice:
    """As much of `cv2.VideoCapture` as the driver uses."""

    def __init__(self) -> None:
        wood = cv2.resize(simulation.draw(simulation.PRACTICE_SPECIES[0], 0, 0), DEFAULT_SIZE)
        noise = np.random.default_rng(0).integers(0, 6, (31, *wood.shape), np.uint8)
        self._frames = [
            cv2.imencode(".jpg", cv2.add(wood, grain), [cv2.IMWRITE_JPEG_QUALITY, 85])[1] for grain in noise
        ]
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


def share_of_a_core(feed: Feed, looks_a_second: float) -> float:
    cpu, start = time.process_time(), time.monotonic()
    while time.monotonic() - start < SECONDS:
        if looks_a_second:
            feed.latest()
        time.sleep(1 / (looks_a_second or 1))
    return (time.process_time() - cpu) / (time.monotonic() - start)


def capture_wait(feed: Feed, pause: float) -> float:
    time.sleep(pause)
    start = time.monotonic()
    feed.capture()
    return time.monotonic() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, patch("cv2.VideoCapture", MjpgDevice):
        (node := Path(folder) / "video0").touch()
        with Feed(UsbCamera(str(node)), Path(folder)) as feed:
            feed.capture()
            print(f"{DEFAULT_SIZE[0]}×{DEFAULT_SIZE[1]} MJPG at 30 frames a second")
            for label, rate in (
                ("idle", 0),
                ("service, 5 looks a second", 5),
                ("preview, 10", 10),
                ("every frame", 60),
            ):
                print(f"{label:<28}{share_of_a_core(feed, rate):6.1%} of one core")
            waits = [capture_wait(feed, pause) for pause in np.linspace(0.1, 0.1 + PERIOD, 20)]
            print(f"{'wait for a capture':<28}{statistics.median(waits) * 1000:4.0f} ms, median")


if __name__ == "__main__":
    main()
