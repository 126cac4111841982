"""Hardware, faked at the libraries' own interfaces and with their traps: queued frames, hangs, channel order."""

import threading
import time
from collections import deque
from concurrent.futures import Future

import cv2
import numpy as np

PERIOD = 0.01


class Bench:
    """What lies under the lens, and when it was put there."""

    def __init__(self):
        self._history = [(0.0, (90, 120, 150))]
        self._noise = np.random.default_rng(0)

    def place(self, blue_green_red):
        self._history.append((time.monotonic(), blue_green_red))

    def exposed_at(self, moment, gain=1.0):
        colour = [colour for since, colour in self._history if since <= moment][-1]
        return np.clip(np.array(colour) * gain + self._noise.integers(-2, 3, (32, 48, 3)), 0, 255).astype(np.uint8)


def colour_of(frame):
    return tuple(round(value / 10) * 10 for value in frame.image.mean(axis=(0, 1)))


class Microscope:
    """A UVC device behind OpenCV's V4L2 backend. `video_capture` stands in for `cv2.VideoCapture`."""

    def __init__(self, by_id, name="Acme_Scope_01"):
        self.nodes = [by_id / f"usb-{name}-video-index{index}" for index in (0, 1)]
        self.bench = Bench()
        self.controls = {
            cv2.CAP_PROP_AUTO_EXPOSURE: 3,
            cv2.CAP_PROP_EXPOSURE: 156,
            cv2.CAP_PROP_AUTO_WB: 1,
            cv2.CAP_PROP_WB_TEMPERATURE: 4600,
        }
        self.flowing = threading.Event()
        self.flowing.set()
        self.busy = self.repeating = self.in_use = self.flat = False
        self.stamps = True
        self.manual_gain = 1.0
        self.decode_seconds = 0.0
        self.last_image = None
        self.grabs = self.decodes = self.meterings = 0

    def plug(self):
        for node in self.nodes:
            node.touch()

    def unplug(self):
        for node in self.nodes:
            node.unlink()

    def video_capture(self):
        return _VideoCapture(self)


class _VideoCapture:
    def __init__(self, device):
        self._device = device
        self._open = False

    def open(self, filename, apiPreference=cv2.CAP_ANY):
        device = self._device
        if filename != str(device.nodes[0]) or apiPreference != cv2.CAP_V4L2 or device.busy or device.in_use:
            return False
        self._open = device.in_use = True
        self._format = {
            cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"YUYV"),
            cv2.CAP_PROP_FRAME_WIDTH: 48,
            cv2.CAP_PROP_FRAME_HEIGHT: 32,
            cv2.CAP_PROP_BUFFERSIZE: 4,
        }
        self._queue = deque()
        self._next = time.monotonic() + PERIOD
        return True

    def set(self, propId, value):
        if propId in (cv2.CAP_PROP_FOURCC, cv2.CAP_PROP_BUFFERSIZE):
            self._format[propId] = value
        elif propId in self._device.controls:
            self._device.controls[propId] = value
            self._device.meterings += (propId, value) == (cv2.CAP_PROP_AUTO_EXPOSURE, 3)
        # A size that the device lacks is accepted, and not applied.
        return propId in self._format or propId in self._device.controls

    def get(self, propId):
        if propId == cv2.CAP_PROP_POS_MSEC:
            return self._stamp * 1000 if self._device.stamps else 0.0
        return float((self._format | self._device.controls).get(propId, -1))

    def grab(self):
        device = self._device
        device.flowing.wait()
        if not device.nodes[0].exists():
            return False
        if not self._queue:
            time.sleep(max(0, self._next - time.monotonic()))
        while self._next <= time.monotonic():  # The kernel keeps the oldest frames and drops the newer.
            if len(self._queue) < self._format[cv2.CAP_PROP_BUFFERSIZE]:
                self._queue.append(self._next)
            self._next += PERIOD
        self._stamp = self._queue.popleft()
        if not device.repeating:
            gain = device.manual_gain if device.controls.get(cv2.CAP_PROP_AUTO_EXPOSURE) == 1 else 1
            device.last_image = device.bench.exposed_at(self._stamp - PERIOD, gain)
        device.grabs += 1
        return True

    def retrieve(self, image=None, flag=0):
        self._device.decodes += 1
        time.sleep(self._device.decode_seconds)
        image = self._device.last_image.copy()
        return True, image.reshape(1, -1) if self._device.flat else image

    def release(self):
        if self._open:
            self._open = self._device.in_use = False


class CameraModule:
    """A sensor behind picamera2 0.3. `picamera2` makes the class that stands in for `Picamera2`."""

    def __init__(self):
        self.bench = Bench()
        self.listed = [{"Model": "imx477", "Id": "/base/soc/i2c0mux/i2c@1/imx477@1a", "Num": 0}]
        self.controls = {}
        self.busy = self.silent = self.in_use = False
        self.held_requests = 0

    def picamera2(self):
        module = self

        class Picamera2:
            @staticmethod
            def global_camera_info():
                return module.listed

            def __init__(self, camera_num=0, verbose_console=None, tuning=None, allocator=None):
                if module.busy or module.in_use:
                    raise RuntimeError("Camera __init__ sequence did not complete.")
                module.in_use = True
                self.camera_controls = {"AeEnable": (False, True, True), "AwbEnable": (False, True, True)}
                self._jobs = []

            def create_preview_configuration(self, main=None, lores=None, *, buffer_count=4, controls=None, queue=True):
                return {"main": {"format": "XBGR8888", "size": (640, 480)} | (main or {})}

            def configure(self, camera_config=None):
                self._configuration = {"main": camera_config["main"] | {"size": (48, 32)}}

            def camera_configuration(self):
                return self._configuration

            def start(self, config=None, show_preview=False):
                self._started = True

            def set_controls(self, controls):
                assert controls.keys() <= self.camera_controls.keys()
                module.controls |= controls

            def capture_request(self, wait=None, signal_function=None, flush=None):
                assert self._started
                job = Future()
                if module.silent:
                    self._jobs.append(job)
                else:
                    exposed = time.monotonic() - (0 if flush else 5 * PERIOD)
                    time.sleep(PERIOD)
                    job.set_result(_Request(module, exposed, self._configuration["main"]["format"]))
                return job if wait is False else job.result()

            def wait(self, job, timeout=None):
                return job.result(timeout)

            def cancel_all_and_flush(self):
                self._jobs.clear()

            def close(self):
                for job in self._jobs:  # Stopping queues behind every job that is still waiting.
                    job.result()
                module.in_use = False

        return Picamera2


class _Request:
    def __init__(self, module, exposed, layout):
        self._module, self._exposed, self._layout = module, exposed, layout
        module.held_requests += 1
        assert module.held_requests <= 4, "every buffer is held, so the real camera would stall"

    def make_array(self, name):
        image = self._module.bench.exposed_at(self._exposed)
        return {"RGB888": image, "BGR888": image[..., ::-1]}[self._layout]

    def get_metadata(self):
        return {"ExposureTime": 9000, "AnalogueGain": 1.5, "ColourGains": (2.1, 1.6), "SensorTimestamp": 1}

    def release(self):
        self._module.held_requests -= 1
