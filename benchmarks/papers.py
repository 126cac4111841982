"""The 2015 paper's ten descriptors and its matchers, against the same written plainly on stock libraries.

No current OpenCV wheel has SURF. `--oracle PYTHON` names an interpreter with opencv-contrib-python-headless 3.4.2.17,
in which stock SURF and MSER-SURF are then timed. Without it, those two are left out of both totals.
"""

import argparse
import subprocess
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from scipy.signal import convolve2d
from skimage.feature import graycomatrix, graycoprops, local_binary_pattern
from skl2onnx import to_onnx
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from edge_app.arrays import Floats, Image
from edge_app.bank.graphs import open_graph
from edge_app.descriptors import gabor, glcm, lbp, lpq, lpq_top, mser_surf, sift, surf
from edge_app.imaging.load import encode_png, load_image
from edge_app.recognition.matchers import Matchers
from edge_app.simulation import PRACTICE_SPECIES
from edge_app.simulation.wood import draw
from export.backbone import IR_VERSION, OPSET
from export.svm_graph import matcher_graph
from export.train import MOST_TRAINING_PAIRS, Matcher

DESCRIPTOR_SIZES = (385, 193, 129, 256, 256, 59, 36, 10, 24, 120)
STOCK_SURF = """
import sys, time, timeit, cv2, numpy
cv2.setNumThreads(1)
grey = cv2.imdecode(numpy.frombuffer(sys.stdin.buffer.read(), numpy.uint8), cv2.IMREAD_GRAYSCALE)
surf = lambda: cv2.xfeatures2d.SURF_create(extended=True).detectAndCompute(grey, None)
mser_surf = lambda: cv2.xfeatures2d.SURF_create().compute(grey, cv2.MSER_create().detect(grey))
for work in surf, mser_surf:
    print(min(timeit.repeat(work, timer=time.process_time, repeat=3, number=1)))
"""


def seconds(work: Callable[[], object]) -> float:
    """The least processor time of three tries."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def stock_gabor(grey: Image) -> list[float]:
    pixels, values = grey.astype(np.float32), []
    for wavelength in 2 * np.pi / gabor.FREQUENCIES:
        for angle in gabor.ORIENTATIONS:
            kernels = [
                cv2.getGaborKernel((64, 64), wavelength, angle, wavelength, 1, phase) for phase in (0, np.pi / 2)
            ]
            size = cv2.magnitude(*(cv2.filter2D(pixels, -1, kernel) for kernel in kernels))
            deviations = size - size.mean()
            values += [size.mean(), size.var(), (deviations * deviations * deviations).mean() / size.std() ** 3]
    return values


def stock_lpq(grey: Image, window: int, correlation: float) -> Floats:
    flat, wave = np.ones(window), np.exp(-2j * np.pi * (np.arange(window) - window // 2) / window)
    parts = []
    for down, across in ((flat, wave), (wave, flat), (wave, wave), (wave.conj(), wave)):
        response = convolve2d(convolve2d(grey, down[:, None], "valid"), across[None], "valid").ravel()
        parts += [response.real, response.imag]
    return np.bincount(2 ** np.arange(8) @ (lpq.decorrelation(window, correlation) @ np.array(parts) > 0))


def stock_lbp(grey: Image) -> list[Floats]:
    variants = (local_binary_pattern(grey, 8, 2, method) for method in ("nri_uniform", "ror", "uniform"))
    return [np.bincount(codes.astype(int).ravel()) for codes in variants]


def stock_glcm(grey: Image) -> list[Floats]:
    matrices = graycomatrix(grey, [6], glcm.ANGLES, normed=True)
    cubes = np.subtract.outer(np.arange(256), np.arange(256))[..., None, None] ** 3
    values = [graycoprops(matrices, name) for name in ("contrast", "ASM", "entropy", "homogeneity")]
    return [*values, (cubes * matrices).sum(axis=(0, 1)), matrices.max(axis=(0, 1))]


def stock_sift(grey: Image) -> Floats:
    return np.asarray(np.var(cv2.SIFT.create().detectAndCompute(grey, None)[1], axis=0))


def time_descriptors(grey: Image, oracle: Path | None) -> dict[str, tuple[float, float]]:
    """Our seconds and the stock seconds."""
    pairs: dict[str, tuple[Callable[[Image], object], Callable[[Image], object]]] = {
        "Gabor": (gabor.extract, stock_gabor),
        "SIFT": (sift.extract, stock_sift),
        "LPQ": (lpq.extract, partial(stock_lpq, window=13, correlation=0.9)),
        "LPQ-TOP": (lpq_top.extract, partial(stock_lpq, window=5, correlation=0.1)),
        "three LBPs": (lbp.extract, stock_lbp),
        "GLCM": (glcm.extract, stock_glcm),
    }
    times = {
        name: (seconds(partial(ours, grey)), seconds(partial(stock, grey))) for name, (ours, stock) in pairs.items()
    }
    if oracle:
        printed = subprocess.check_output([oracle, "-c", STOCK_SURF], input=encode_png(grey)).split()
        for name, module, stock in zip(("SURF", "MSER-SURF"), (surf, mser_surf), printed, strict=True):
            times[name] = seconds(partial(module.extract, grey)), float(stock)
    total = "all ten (target 3×)" if oracle else "eight, without SURF"
    return times | {total: (sum(ours for ours, _ in times.values()), sum(stock for _, stock in times.values()))}


def time_matching(pairs: int = 2000) -> tuple[float, float]:
    """Our seconds and the stock seconds for ten SVMs of the descriptors' sizes, after checking that both agree."""
    random = np.random.default_rng(0)
    ours = stock = 0.0
    for size in DESCRIPTOR_SIZES:
        # Labels without a pattern make nearly every training pair a support vector, as many as a bank may have.
        differences = np.abs(random.normal(0, size**-0.5, (pairs, size))).astype(np.float32)
        svm = SVC(gamma=1.0).fit(differences[:MOST_TRAINING_PAIRS], np.arange(MOST_TRAINING_PAIRS) % 2)
        matcher = partial(Matchers([matcher_graph(Matcher(svm, 1.0, 0.0), differences[:100])]), [differences])
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # skl2onnx reads deprecated attributes
            graph = to_onnx(svm, differences[:1], options={"zipmap": False}, target_opset={"": OPSET, "ai.onnx.ml": 1})
        graph.ir_version = IR_VERSION
        session = partial(open_graph(graph.SerializeToString()).run, None, {"X": differences})
        np.testing.assert_allclose(np.abs(matcher()[0]), np.abs(session()[1][:, 0]), atol=1e-3)
        ours, stock = ours + seconds(matcher), stock + seconds(session)
    return ours, stock


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--image", type=Path, help="a picture to use in place of simulated wood")
    parser.add_argument("--oracle", type=Path, metavar="PYTHON")
    arguments = parser.parse_args()
    image = load_image(arguments.image) if arguments.image else draw(PRACTICE_SPECIES[0], 0, 0)
    grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), (1024, 768))
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        times = time_descriptors(grey, arguments.oracle)
        times["matching 2,000 pairs (target 15×)"] = time_matching()
    print(f"{'CPU ms, one thread, 1024×768':<36}{'endgrain':>10}{'stock':>10}{'ratio':>8}")
    for name, (ours, stock) in times.items():
        print(f"{name:<36}{1000 * ours:>10.1f}{1000 * stock:>10.1f}{stock / ours:>7.1f}×")


if __name__ == "__main__":
    main()
