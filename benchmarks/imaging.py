"""CPU time of loading, the quality gate, automatic capture, overlap grouping and the simulation, on one thread."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2

from edge_app.imaging.load import load_image
from edge_app.imaging.overlap import keypoints, overlap_groups
from edge_app.imaging.quality import assess
from edge_app.imaging.ruler import measure_field_width
from edge_app.imaging.scene import SceneWatcher
from edge_app.simulation import PRACTICE_SPECIES, draw, draw_ruler


def milliseconds(work: Callable[[], object], repeats: int = 5) -> float:
    work()
    start = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats * 1000


def main() -> None:
    cv2.setNumThreads(1)
    frames = [draw("Tectona grandis", tree, 0) for tree in range(50)]
    small, large = (cv2.resize(frames[0], size) for size in ((1024, 768), (4000, 3000)))

    print(f"{'load':36}{'ms':>8}{'cv2.imread':>12}")
    with tempfile.TemporaryDirectory() as folder:
        files = {f"1024×768.{suffix}": small for suffix in ("jpg", "png", "tif", "bmp", "webp")}
        for name, image in (files | {"4000×3000.jpg": large}).items():
            path = Path(folder, name)
            cv2.imwrite(str(path), image)
            ours, theirs = milliseconds(partial(load_image, path)), milliseconds(partial(cv2.imread, str(path)))
            print(f"{name:36}{ours:8.1f}{theirs:12.1f}")

    print()
    works: dict[str, Callable[[], object]] = {
        "quality gate, 1024×768": partial(assess, small),
        "quality gate, 4000×3000": partial(assess, large),
        "watching a preview frame": partial(SceneWatcher(steady_frames=100).see, small),
        "keypoints, 1024×768": partial(keypoints, small),
        "grouping 50 pictures": partial(overlap_groups, [keypoints(frame) for frame in frames]),
        "reading a ruler": partial(measure_field_width, draw_ruler()),
        "drawing all 12 practice species": lambda: [draw(species, 0, 0) for species in PRACTICE_SPECIES],
    }
    for name, work in works.items():
        print(f"{name:36}{milliseconds(work):8.1f}")


if __name__ == "__main__":
    main()
