"""What the console costs on a real pseudo-terminal: the live preview, and the wait from Space to the finding.

    python -m benchmarks.console [--bank FILE --camera FOLDER]

The preview is measured on a moving 1280×960 MJPG video, so decoding is counted and every frame is new. The wait is
measured on the simulated microscope unless a bank and pictures are given, and includes the fresh frame and the save.
"""

import argparse
import fcntl
import os
import select
import statistics
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from edge_app import simulation
from edge_app.bank.practice import practice_bank_path

SIZES = ((80, 24), (160, 48))
PREVIEW_SECONDS = 8
CAPTURES = 12
HALF_BLOCKS, SIXEL = "tmux-256color", "xterm-256color"
_ANSWERS = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?62;4c", b"\x1b[16t": b"\x1b[6;18;9t"}

# The real command, which also notes how long each recognition takes and when a preview frame is drawn.
_TIMED_CONSOLE = """
import os, time
from edge_app.cli.main import main
from edge_app.recognition.recogniser import Recogniser
from edge_app.tui.widgets import picture

def timed(function, name):
    notes = open(os.path.join(os.environ["ENDGRAIN_HOME"], name), "w", buffering=1)
    def call(*arguments, **options):
        start = time.perf_counter()
        result = function(*arguments, **options)
        print(time.perf_counter() - start, file=notes)
        return result
    return call

Recogniser.recognise = timed(Recogniser.recognise, "recognitions")
picture.draw = timed(picture.draw, "frames")
main()
"""


class Session:
    def __init__(self, terminal: int, process: int, home: Path) -> None:
        self._terminal, self._process, self._home = terminal, process, home

    def press(self, key: str, until: str) -> float:
        """Seconds until that text has been written to the terminal."""
        start, seen = time.perf_counter(), b""
        os.write(self._terminal, key.encode())
        while until.encode() not in seen:
            if not select.select([self._terminal], [], [], 60)[0] or time.perf_counter() > start + 60:
                raise TimeoutError(f"the console never showed {until}")
            seen = seen[-100:] + self._read()
        return time.perf_counter() - start

    def watch(self, seconds: float) -> int:
        """The bytes written meanwhile."""
        end, written = time.perf_counter() + seconds, 0
        while (left := end - time.perf_counter()) > 0:
            if select.select([self._terminal], [], [], left)[0]:
                written += len(self._read())
        return written

    def _read(self) -> bytes:
        """Answers as a terminal would."""
        written = os.read(self._terminal, 1 << 16)
        for question, answer in _ANSWERS.items():
            os.write(self._terminal, answer * written.count(question))
        return written

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self._process}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def noted(self, name: str) -> list[float]:
        return [float(line) for line in (self._home / name).read_text().split()]


@contextmanager
def console(camera: str, bank: Path, size: tuple[int, int], kind: str = HALF_BLOCKS) -> Iterator[Session]:
    """On the home screen of a new station."""
    near, far = os.openpty()
    fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
    with TemporaryDirectory() as home:
        environment = os.environ | {"ENDGRAIN_HOME": home, "TERM": kind, "COLORTERM": "truecolor"}
        command = [sys.executable, "-c", _TIMED_CONSOLE, "--camera", camera, "--bank", str(bank)]
        with subprocess.Popen(command, stdin=far, stdout=far, stderr=far, env=environment) as process:
            try:
                session = Session(near, process.pid, Path(home))
                session.press("", until="Three steps")
                session.press("\x1b", until="Checkpoint")
                session.press("\x1b", until="Automatic")
                session.watch(1)
                yield session
            finally:
                process.kill()
                os.close(near)
                os.close(far)


def write_video(path: Path) -> None:
    wood = cv2.resize(simulation.draw("Swietenia macrophylla", 1000, 0), (1280, 960))
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 30, (1280, 960))
    for frame in range(90):
        video.write(np.roll(wood, 14 * frame, axis=1))
    video.release()


def measure_preview(session: Session) -> str:
    frames, cpu = len(session.noted("frames")), session.cpu_seconds()
    written = session.watch(PREVIEW_SECONDS)
    rate = (len(session.noted("frames")) - frames) / PREVIEW_SECONDS
    share = (session.cpu_seconds() - cpu) / PREVIEW_SECONDS
    return f"{rate:.1f} frames/s on {share:.0%} of a core, {written / PREVIEW_SECONDS / 1000:.0f} kB/s"


def measure_wait(session: Session) -> str:
    waits = []
    for _ in range(CAPTURES):
        waits.append(session.press(" ", until="Another spot"))
        session.watch(0.3)
        session.press("n", until="Automatic")
        session.watch(0.7)
    recognitions = session.noted("recognitions")[-CAPTURES:]
    extra = [1000 * (wait - recognition) for wait, recognition in zip(waits, recognitions, strict=True)]
    return (
        f"recognition {1000 * statistics.median(recognitions):.0f} ms, and {statistics.median(extra):.0f} ms more "
        f"(median of {CAPTURES}; first {extra[0]:.0f}, worst {max(extra):.0f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bank", type=Path, default=practice_bank_path())
    parser.add_argument("--camera", default="simulated")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        write_video(video := Path(folder) / "moving.avi")
        for size in SIZES:
            label = f"{size[0]}×{size[1]}"
            with console(str(video), options.bank, size) as session:
                print(f"{label:7} preview               {measure_preview(session)}", flush=True)
            for name, kind in (("half blocks", HALF_BLOCKS), ("Sixel", SIXEL)):
                with console(options.camera, options.bank, size, kind) as session:
                    print(f"{label:7} finding, {name:12} {measure_wait(session)}", flush=True)


if __name__ == "__main__":
    main()
