"""What a running camera costs: CPU when idle and under a preview, and the wait for a capture."""

import time
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import numpy as np

from benchmarks.inputs import Inputs
from benchmarks.mjpg_device import PERIOD, MjpgDevice
from benchmarks.report import Row
from benchmarks.timing import mean, once, share_of_a_core
from edge_app.cameras.feed import Feed
from edge_app.cameras.usb import UsbCamera

SECONDS = 2


def cameras(inputs: Inputs) -> Iterator[Row]:
    """A USB camera at 1280×960, with a stand-in for the device: the kernel's work is left out."""
    node = inputs.usb_device()
    with patch("cv2.VideoCapture", partial(MjpgDevice, node.parent)), Feed(UsbCamera(str(node)), node.parent) as feed:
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
