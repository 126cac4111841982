import csv
import re

import cv2

from edge_app.imaging.load import encode_png
from edge_app.simulation import draw


def write_wood(path, species, tree, spot=0, window=slice(None)):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = cv2.resize(draw(species, tree, spot), (400, 300), interpolation=cv2.INTER_AREA)
    path.write_bytes(encode_png(image[:, window]))


def read_tables(folder):
    return {
        path.stem: list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines(keepends=True)))
        for path in folder.glob("*.csv")
    }


def captions(page):
    return re.findall(r"<figcaption>(.*?) <a", page)
