"""The real `endgrain serve`: an upload beside bare recognition, the cost of idling, and a soak.

    python -m benchmarks.service [http] [idle] [soak] [--bank FILE] [--picture FILE] [--identifications N]

By default it runs `http` and `idle` on the practice bank. The soak takes some minutes.
"""

import argparse
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import httpx2
import numpy as np

from edge_app import simulation
from edge_app.arrays import Image
from edge_app.bank.archive import open_bank
from edge_app.bank.practice import practice_bank_path
from edge_app.cameras.replay import VideoReplay
from edge_app.imaging.load import decode_image, encode_jpeg, encode_png, load_image
from edge_app.recognition.finding import Capture
from edge_app.recognition.recogniser import Recogniser

IDLE_SECONDS = 15
LIVE_SIZE = (1280, 960)


@dataclass
class Served:
    process: Path
    client: httpx2.Client

    def cpu_seconds(self) -> float:
        user, system = (self.process / "stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        return int((self.process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def count(self, folder: str) -> int:
        return len(list((self.process / folder).iterdir()))

    def post(self, path: str, content: bytes = b"") -> None:
        if not self.client.post(path, content=content).raise_for_status().json()["finding"]["candidates"]:
            raise RuntimeError("the picture was unusable, so recognition was not timed")


@contextmanager
def serving(bank: Path, camera: Path | str, *, automatic: bool = False) -> Iterator[Served]:
    with tempfile.TemporaryDirectory() as folder, (journal := Path(folder, "journal")).open("w") as errors:
        Path(folder, "settings.toml").write_text(f"service.port = 0\ncamera.automatic = {str(automatic).lower()}")
        program = [sys.executable, "-c", "from edge_app.cli.main import main; main()"]
        command = [*program, "serve", "--bank", str(bank), "--camera", str(camera)]
        with subprocess.Popen(command, env=os.environ | {"ENDGRAIN_HOME": folder}, stderr=errors) as process:
            try:
                while not (url := re.search(r"listening on (\S+);", journal.read_text())):
                    if process.poll() is not None:
                        raise RuntimeError(journal.read_text())
                    time.sleep(0.1)
                headers = {"Authorization": f"Bearer {Path(folder, 'api-token').read_text().strip()}"}
                with httpx2.Client(base_url=url[1], headers=headers, timeout=120, trust_env=False) as client:
                    yield Served(Path(f"/proc/{process.pid}"), client)
            finally:
                process.terminate()


def timed(work: Callable[[], object], cpu: Callable[[], float], times: int) -> str:
    work()
    before, started = cpu(), time.perf_counter()
    for _ in range(times):
        work()
    return f"{(cpu() - before) / times * 1000:10.0f} /{(time.perf_counter() - started) / times * 1000:6.0f}"


def http(bank: Path, picture: Image, scratch: Path) -> None:
    """The upload also stores the picture as PNG, signs three entries and flushes them to disk."""
    recogniser = Recogniser(open_bank(bank))
    print(
        f"{'ms, CPU / wall clock':24}{'decode, recognise':>18}{'encode PNG':>18}{'HTTP upload':>18}{'service MB':>12}"
    )
    (no_camera := scratch / "empty").mkdir()
    with serving(bank, no_camera) as served:
        for size, times in (((1024, 768), 30), ((4000, 3000), 4)):
            jpeg = encode_jpeg(cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC))
            image = decode_image(jpeg, "")
            works = (
                (lambda jpeg=jpeg: recogniser.recognise([Capture(decode_image(jpeg, ""))]), time.process_time),
                (lambda image=image: encode_png(image), time.process_time),
                (lambda jpeg=jpeg: served.post("/images", jpeg), served.cpu_seconds),
            )
            cells = "".join(timed(work, cpu, times) for work, cpu in works)
            print(f"{'{}×{} JPEG'.format(*size):24}{cells}{served.megabytes():12.0f}")


def idle(bank: Path, picture: Image, scratch: Path) -> None:
    """A video costs more than a camera: FFmpeg decodes every frame that is grabbed, and V4L2 does not."""
    frame, video, still = cv2.resize(picture, LIVE_SIZE), scratch / "live.avi", scratch / "still.png"
    still.write_bytes(encode_png(frame))
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter.fourcc(*"MJPG"), 30, LIVE_SIZE)
    for seed in range(60):
        writer.write(cv2.add(frame, np.random.default_rng(seed).integers(0, 4, frame.shape, np.uint8)))
    writer.release()

    replay = VideoReplay(video)
    replay.open()
    print(f"\n{'idle at 1280×960, 30 frames a second':52}{'% of a core':>12}{'MB':>6}")
    print(f"{'grabbing the MJPG video, and nothing else':52}{share(replay.grab, time.process_time):12.1f}")
    replay.close()
    for (name, camera), automatic in itertools.product((("MJPG video", video), ("still", still)), (False, True)):
        with serving(bank, camera, automatic=automatic) as served:
            while not served.client.get("/health").is_success:
                time.sleep(0.1)
            served.post("/captures")
            used = share(lambda: time.sleep(0.5), served.cpu_seconds)
            label = f"service, {name}, steady scene {'on' if automatic else 'off'}"
            print(f"{label:52}{used:12.1f}{served.megabytes():6.0f}")


def share(work: Callable[[], object], cpu: Callable[[], float]) -> float:
    before, started = cpu(), time.monotonic()
    while time.monotonic() - started < IDLE_SECONDS:
        work()
    return 100 * (cpu() - before) / (time.monotonic() - started)


def soak(bank: Path, picture: Image, scratch: Path, identifications: int) -> None:
    """Captures and uploads of small frames by turns, twenty boards to a consignment, each with papers of its own."""
    frames = [np.roll(cv2.resize(picture, (320, 240)), 8 * step, axis=1) for step in range(20)]
    (folder := scratch / "frames").mkdir()
    for number, frame in enumerate(frames):
        (folder / f"{number}.png").write_bytes(encode_png(frame))
    uploads = [encode_jpeg(frame) for frame in frames]
    declared = open_bank(bank).manifest.species[0].label
    print(f"\n{'identifications':>16}{'MB':>8}{'file handles':>14}{'threads':>9}{'CPU ms each':>13}")
    with serving(bank, folder) as served:
        stride, cpu = max(1, identifications // 10), served.cpu_seconds()
        for number in range(identifications):
            if number % 20 == 0:
                papers = {"reference": f"BL {number}", "declared": [declared], "origin": [f"place {number}"]}
                served.client.put("/consignment", json=papers).raise_for_status()
                served.client.get("/metrics").raise_for_status()
            served.post(*(("/images", uploads[number % 20]) if number % 2 else ("/captures",)))
            if (number + 1) % stride == 0:
                each, cpu = (served.cpu_seconds() - cpu) / stride * 1000, served.cpu_seconds()
                counts = f"{served.count('fd'):14}{served.count('task'):9}"
                print(f"{number + 1:16,}{served.megabytes():8.1f}{counts}{each:13.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["http", "idle"], help="http, idle or soak")
    parser.add_argument("--bank", type=Path, default=practice_bank_path())
    parser.add_argument("--picture", type=Path, help="wood to show it; simulated oak by default")
    parser.add_argument("--identifications", type=int, default=10_000)
    options = parser.parse_args()
    picture = load_image(options.picture) if options.picture else simulation.draw("Quercus alba", 1000, 0)
    parts = {"http": http, "idle": idle, "soak": lambda *inputs: soak(*inputs, options.identifications)}
    with tempfile.TemporaryDirectory() as scratch:
        for part in options.parts:
            parts[part](options.bank, picture, Path(scratch))


if __name__ == "__main__":
    main()
