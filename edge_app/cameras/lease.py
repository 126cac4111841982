"""Who has the camera, among the programs that share a station's home.

Whoever runs the camera locks `camera.lock`. A console also keeps a shared lock on `camera.wanted`, and a service
stays away for as long as anyone does. The kernel drops both when their holder dies, however it dies.
"""

import fcntl
import os
from pathlib import Path

from edge_app.files import make_folder


class Lease:
    def __init__(self, folder: Path, *, yields: bool) -> None:
        self._folder = folder
        self._yields = yields
        self._files: dict[str, int] = {}

    def wanted_by_console(self) -> bool:
        """Whether this holder yields and a console is asking for the camera."""
        if not self._yields:
            return False
        if not self._try_lock("camera.wanted"):
            return True
        fcntl.flock(self._file("camera.wanted"), fcntl.LOCK_UN)
        return False

    def take(self) -> bool:
        """Take the camera if it is free. A console's request stands, even after a refusal, until `close`."""
        if not self._yields:
            fcntl.flock(self._file("camera.wanted"), fcntl.LOCK_SH)
        return self._try_lock("camera.lock")

    def release(self) -> None:
        if "camera.lock" in self._files:
            os.close(self._files.pop("camera.lock"))

    def close(self) -> None:
        self.release()
        while self._files:
            os.close(self._files.popitem()[1])

    def _try_lock(self, name: str) -> bool:
        try:
            fcntl.flock(self._file(name), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _file(self, name: str) -> int:
        if name not in self._files:
            make_folder(self._folder)
            self._files[name] = os.open(self._folder / name, os.O_RDONLY | os.O_CREAT, 0o666)
        return self._files[name]
