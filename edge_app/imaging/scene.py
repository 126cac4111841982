"""Automatic capture: notices when the microscope has come to rest, in focus, on wood that was not just captured."""

import cv2
import numpy as np

from edge_app.arrays import Floats, Image
from edge_app.imaging.quality import assess

STEADY_FRAMES = 4


class SceneWatcher:
    """Feed it preview frames, a few a second or more. It is not thread-safe."""

    def __init__(self, steady_frames: int = STEADY_FRAMES) -> None:
        self._steady_frames = steady_frames
        self._resting: Floats | None = None
        self._captured: Floats | None = None
        self._held = 0

    def see(self, image: Image) -> bool:
        """True, once, when a new scene has been steady and fit to judge for `steady_frames` frames."""
        detail = _detail(image)
        if assess(image).fault or self._resting is None or np.vdot(detail, self._resting) < 0.8:
            self._resting, self._held = detail, 0
        self._held += 1
        if self._held != self._steady_frames or (self._captured is not None and np.vdot(detail, self._captured) > 0.5):
            return False
        self.mark_captured(image)
        return True

    def mark_captured(self, image: Image) -> None:
        """Note a capture made by other means, so that its scene does not fire too."""
        self._captured = _detail(image)


def _detail(image: Image) -> Floats:
    grey = cv2.pyrDown(cv2.cvtColor(cv2.resize(image, (160, 120)), cv2.COLOR_BGR2GRAY)).astype(np.float32)
    return cv2.normalize(grey - cv2.blur(grey, (7, 7)), grey)
