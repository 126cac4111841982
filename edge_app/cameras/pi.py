"""A Raspberry Pi camera module, through picamera2."""

import os
import time
from concurrent.futures import CancelledError
from typing import Any

from edge_app.arrays import Image
from edge_app.cameras import state
from edge_app.cameras.driver import DEFAULT_SIZE, CaptureSettings, Device, Driver
from edge_app.cameras.state import CameraFault, CameraState, Condition, absent
from edge_app.text import Message

READ_SECONDS = 4.0
_READ_BACK = {
    "ExposureTime": "exposure_microseconds",
    "AnalogueGain": "gain",
    "DigitalGain": "digital_gain",
    "ColourTemperature": "white_balance",
    "LensPosition": "focus",
}


def pi_devices() -> list[Device]:
    """List the camera modules that are attached. Raises `CameraFault` where picamera2 is missing or broken."""
    return [Device(f"pi:{number}", f"Pi camera {info['Model']}") for number, info in _modules().items()]


def _picamera2() -> Any:
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:FATAL")  # Its log would scribble on the console.
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # ValueError is how a NumPy that apt's copy was not built for shows.
        raise absent(
            Message(
                "picamera2 cannot be loaded ({cause}). Run the station's installer, which takes it from apt.",
                {"cause": str(error)},
            )
        ) from error
    return Picamera2


def _modules() -> dict[int, dict[str, Any]]:
    """Camera modules by the number that opens them. libcamera also lists USB cameras."""
    return {number: info for number, info in enumerate(_picamera2().global_camera_info()) if "/usb" not in info["Id"]}


class PiCamera(Driver):
    live = True
    frozen = CameraState(  # A ribbon cable must not be pulled with the power on.
        Condition.FROZEN, Message("The Pi camera sends no pictures. Switch the station off and check the ribbon cable.")
    )

    def __init__(self, number: int = 0, size: tuple[int, int] = DEFAULT_SIZE) -> None:
        self.name = f"pi:{number}"
        self._number = number
        self._size = size
        self._camera: Any = None
        self._request: Any = None
        self._metadata: dict[str, Any] = {}
        self._held = False

    def open(self) -> None:
        info = _modules().get(self._number)
        if info is None:
            raise absent(Message("No Pi camera was found. Switch the station off and check the ribbon cable."))
        self.name = f"pi:{self._number}:{info['Model']}"
        try:
            self._camera = _picamera2()(self._number)
        except RuntimeError as error:
            raise CameraFault(state.BUSY) from error
        # picamera2's RGB888 lies in memory as blue, green, red.
        main = {"format": "RGB888", "size": self._size}
        self._camera.configure(self._camera.create_preview_configuration(main=main, queue=False))
        self._camera.start()

    def grab(self) -> float:
        self._release_request()
        asked = time.monotonic()
        try:
            # `flush` passes over every frame whose exposure began before this call.
            job = self._camera.capture_request(wait=False, flush=True)
            self._request = self._camera.wait(job, timeout=READ_SECONDS)
        except (TimeoutError, CancelledError) as error:
            self._camera.cancel_all_and_flush()  # Or `close` would queue behind the dead job for ever.
            raise CameraFault(self.frozen) from error
        return asked

    def retrieve(self) -> Image:
        self._metadata = self._request.get_metadata()
        image: Image = self._request.make_array("main")
        return image

    def captured(self) -> CaptureSettings:
        width, height = self._camera.camera_configuration()["main"]["size"]
        settings: CaptureSettings = {"width": width, "height": height, "exposure_locked": self._held}
        settings |= {name: self._metadata[key] for key, name in _READ_BACK.items() if key in self._metadata}
        if "ColourGains" in self._metadata:
            settings["red_gain"], settings["blue_gain"] = self._metadata["ColourGains"]
        return settings

    def hold_exposure(self, hold: bool) -> bool:
        # With its algorithm switched off, libcamera keeps the values last chosen. A mono sensor has no white balance.
        switches = {name: not hold for name in ("AeEnable", "AwbEnable") if name in self._camera.camera_controls}
        self._camera.set_controls(switches)
        self._held = hold and bool(switches)
        return bool(switches)

    def close(self) -> None:
        self._release_request()
        camera, self._camera = self._camera, None
        if camera is not None:
            camera.close()

    def _release_request(self) -> None:
        request, self._request = self._request, None
        if request is not None:
            request.release()
