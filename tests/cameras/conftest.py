import sys
from types import SimpleNamespace

import cv2
import pytest

from edge_app.cameras import exposure, feed, usb
from tests.cameras.fakes import CameraModule, Microscope


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    """Shorter waits. Limits that a busy machine could overrun by accident are raised instead."""
    monkeypatch.setattr(exposure, "SETTLE_SECONDS", 0.05)
    monkeypatch.setattr(exposure, "APPLY_SECONDS", 0.03)
    monkeypatch.setattr(feed, "RETRY_SECONDS", 0.02)
    monkeypatch.setattr(feed, "FROZEN_SECONDS", 20)


@pytest.fixture
def by_id(tmp_path, monkeypatch):
    folder = tmp_path / "by-id"
    folder.mkdir()
    monkeypatch.setattr(usb, "BY_ID", folder)
    return folder


@pytest.fixture
def microscope(by_id, monkeypatch):
    device = Microscope(by_id)
    device.plug()
    monkeypatch.setattr(cv2, "VideoCapture", device.video_capture)
    yield device
    device.flowing.set()


@pytest.fixture
def camera_module(monkeypatch):
    module = CameraModule()
    monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=module.picamera2()))
    return module
