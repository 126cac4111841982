"""Draws a transverse surface, tissue by tissue, as a map of shades with the rays upright; then bends and colours it."""

import dataclasses
import zlib
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from edge_app.arrays import Floats, Image
from edge_app.simulation.species import ANATOMY, Anatomy, Bands, Pores, Rays

FIELD_WIDTH_MM = 4.0
WIDTH, HEIGHT = 640, 480

_PIXEL = FIELD_WIDTH_MM * 1000 / WIDTH  # micrometres
_MARGIN = 32  # Drawn beyond the frame, for the bending to reach into.
_ROWS, _COLUMNS = HEIGHT + 2 * _MARGIN, WIDTH + 2 * _MARGIN
_PARENCHYMA, _OPEN, _PLUG = 1.38, 0.34, 0.95
_BROAD_RAY = 100  # Micrometres; no vessel stands in a wider ray.
_OUTLINE = np.exp(2j * np.pi * np.arange(16) / 16)

# The spread between trees of each measure, as a share of its value.
_VARIATION = {"cell": 0.03, "width": 0.08, "per_mm": 0.06, "diameter": 0.05, "per_mm2": 0.1, "spacing": 0.06}


def draw(species: str, tree: int, spot: int) -> Image:
    """Draw a 640×480 frame of one spot on one tree. The same three arguments always give the same picture."""
    seed = zlib.crc32(species.encode())
    tree_random = np.random.default_rng([seed, 0, tree])
    anatomy: Anatomy = _vary(ANATOMY[species], tree_random)
    colour = np.array(anatomy.colour[::-1]) * tree_random.normal(1, 0.05) * tree_random.normal(1, 0.02, 3)

    random = np.random.default_rng([seed, 1, tree, spot])
    season = _seasons(anatomy.rings.width, random)
    shades = _ground(anatomy, season, random)
    rays = [(kind, _rays(kind, random)) for kind in anatomy.rays]
    broad_rays = sum((cover for kind, cover in rays if kind.width > _BROAD_RAY), np.zeros_like(shades))
    pores = [(kind, *_place_pores(kind, season, broad_rays, random)) for kind in anatomy.pores]

    parenchyma = _bands(anatomy.bands, random) if anatomy.bands else np.zeros_like(shades)
    parenchyma[season * anatomy.rings.width < anatomy.rings.marginal] = 1
    for kind, centres, radii in pores:
        if kind.sheath:
            _ovals(parenchyma, centres, radii + kind.sheath / _PIXEL, 1, random)
        if kind.wings:
            reach = kind.wings / _PIXEL * random.uniform(0.5, 1.3, len(radii))
            _ovals(parenchyma, centres, radii * 0.7, 1, random, reach)
    shades += cv2.blur(parenchyma, (3, 3)) * 0.7 * (_PARENCHYMA - shades)

    for ray, cover in rays:
        shades += cover * (ray.shade - shades)
    for kind, centres, radii in pores:
        plugged = random.random(len(radii)) < kind.plugged
        _ovals(shades, centres, radii + 1, 1.12, random)
        _ovals(shades, centres, radii - 0.5, _OPEN, random)
        _ovals(shades, centres[plugged] + radii[plugged] * (0.1 + 0.15j), radii[plugged] * 0.75, _PLUG, random)
    figure = 1 + 0.025 * _noise(5, 12, random) + 0.02 * _noise(_ROWS // 6, _COLUMNS // 3, random)
    return _photograph(shades * figure, colour, random)


def _vary(part: Any, random: Generator) -> Any:
    """Return a species' anatomy, or a part of it, with the random variation of one tree."""
    if isinstance(part, tuple):
        return tuple(_vary(member, random) for member in part)
    if not dataclasses.is_dataclass(part) or isinstance(part, type):
        return part
    measures = {
        name: value * random.lognormal(0, _VARIATION[name]) if name in _VARIATION else _vary(value, random)
        for name, value in vars(part).items()
    }
    return dataclasses.replace(part, **measures)


def _step_count(length: int, step: float, unevenness: float, random: Generator) -> Floats:
    """For each pixel along a line, how many uneven steps of about `step` micrometres lie before it."""
    steps = step / _PIXEL * random.lognormal(0, unevenness, int(2 * length * _PIXEL / step) + 4)
    edges = steps.cumsum() - steps[0] - random.random() * steps[1]
    return np.interp(np.arange(length), edges, np.arange(len(edges))).astype(np.float32)


def _seasons(ring_width: float, random: Generator) -> Floats:
    """For each row, how far through its growth ring it lies, from 0 to 1."""
    return _step_count(_ROWS, ring_width, 0.12, random) % 1


def _noise(rows: int, columns: int, random: Generator) -> Floats:
    """Return smooth noise of about unit spread, with `rows` by `columns` independent values."""
    coarse = random.standard_normal((rows, columns), np.float32)
    return cv2.resize(coarse, (_COLUMNS, _ROWS), interpolation=cv2.INTER_CUBIC)


def _ground(anatomy: Anatomy, season: Floats, random: Generator) -> Floats:
    """Draw the ground tissue: radial files of cells, which flatten, thicken and darken into the latewood."""
    ground, rings = anatomy.ground, anatomy.rings
    late = np.clip((season - 1 + rings.latewood) / rings.transition + 0.5, 0, 1)[:, None]
    across = _step_count(_COLUMNS, ground.cell, 0.14, random)
    file = across.astype(int)
    stretch, offset = random.normal(1, 0.06, _COLUMNS)[file], random.random(_COLUMNS)[file]
    along = np.cumsum(_PIXEL / ground.cell * (1 + 0.7 * late))[:, None].astype(np.float32)
    phase = along * (np.pi * stretch).astype(np.float32) + (np.pi * offset).astype(np.float32)
    opening = np.abs(np.sin(phase)) * np.abs(np.sin(np.pi * across))
    lumen = np.clip(3 * opening - (0.5 + 1.6 * late), 0, 1)
    mottle = ground.mottle * _noise(_ROWS // 4, _COLUMNS // 4, random)
    shades: Floats = (1 + (rings.shade - 1) * late) * (1 - ground.lumen * (lumen - 0.25) + mottle)
    return shades


def _stripes(count: Floats, step: float, thickness: Floats | float) -> Floats:
    """How much of each pixel lies in a stripe, given one stripe for every whole number of `count`."""
    distance = np.abs(count - np.floor(count) - 0.5) * (step / _PIXEL)
    cover: Floats = np.clip(thickness / _PIXEL / 2 + 0.5 - distance, 0, 1)
    return cover


def _bands(bands: Bands, random: Generator) -> Floats:
    count = _step_count(_ROWS, bands.spacing, 0.15, random)[:, None] + 0.16 * _noise(14, 22, random)
    present = np.clip(_noise(40, 30, random) + 5 * bands.unbroken - 2, 0, 1)
    cover: Floats = _stripes(count, bands.spacing, bands.thickness) * present
    return cover


def _rays(rays: Rays, random: Generator) -> Floats:
    spacing = 1000 / rays.per_mm
    thickness = rays.width * (1 + 0.22 * _noise(4, int(rays.per_mm * FIELD_WIDTH_MM) + 2, random))
    return 0.85 * _stripes(_step_count(_COLUMNS, spacing, 0.25, random), spacing, thickness)


def _place_pores(pores: Pores, season: Floats, broad_rays: Floats, random: Generator) -> tuple[Floats, Floats]:
    """Return pores' centres (column + row·i) and radii in pixels. Each has its own grid cell, so that few collide."""
    radius = pores.diameter / 2 / _PIXEL
    plot = max(2.2 * radius, 0.7 * 1000 / _PIXEL / pores.per_mm2**0.5)
    columns, rows = np.meshgrid(np.arange(0, _COLUMNS, plot), np.arange(-plot, _ROWS, plot))
    rows += random.uniform(0, plot, rows.shape[1])
    play = max(plot / 2 - radius, 0.12 * plot)
    centres = (columns + 1j * rows).ravel() + random.uniform(-play, play, (rows.size, 2)) @ [1, 1j]
    row, column = centres.imag.astype(int).clip(0, _ROWS - 1), centres.real.astype(int).clip(0, _COLUMNS - 1)
    position = season[row]
    kept = (pores.zone[0] <= position) & (position <= pores.zone[1]) & (broad_rays[row, column] == 0)
    kept &= random.random(len(kept)) < pores.per_mm2 * (plot * _PIXEL / 1000) ** 2
    centres, radii = centres[kept], radius * (1 - pores.taper * position[kept]) * random.uniform(0.75, 1.1, kept.sum())
    twin = random.random(len(radii)) < pores.multiples
    twins = centres[twin] + radii[twin] * (1.9j + random.normal(0, 0.2, twin.sum()))
    return np.concatenate([centres, twins]), np.concatenate([radii, radii[twin] * 0.8])


def _ovals(
    canvas: Floats, centres: Floats, radii: Floats, shade: float, random: Generator, reach: Floats | float = 0
) -> None:
    """Fill slightly lumpy ovals, long along the ray unless they `reach` sideways."""
    outlines = _OUTLINE * random.normal(1, 0.025, (len(radii), len(_OUTLINE)))
    columns = centres.real[:, None] + outlines.real * (0.92 * radii + reach)[:, None]
    rows = centres.imag[:, None] + outlines.imag * (1.08 * radii)[:, None]
    for corners in (np.dstack([columns, rows]) * 16).astype(np.int32):
        cv2.fillConvexPoly(canvas, corners, (shade,), shift=4)


def _photograph(shades: Floats, colour: Floats, random: Generator) -> Image:
    """Let the rays wander and the rings curve, then add the lens, the lamp and the sensor."""
    columns, rows = np.meshgrid(np.linspace(-1, 1, 40), np.linspace(-1, 1, 30))
    tilt, curve = random.uniform(-12, 12), random.uniform(0, 12)
    shifts = tilt * rows + random.normal(0, 0.8, rows.shape), curve * columns**2 - tilt * 4 / 3 * columns
    lamp = 100 * random.normal(1, 0.03) * (1 - 0.07 * (columns**2 + rows**2))
    right, down, light = (
        cv2.resize(field.astype(np.float32), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
        for field in (*shifts, lamp)
    )
    right = right + np.arange(_MARGIN, _MARGIN + WIDTH, dtype=np.float32)
    down = down + np.arange(_MARGIN, _MARGIN + HEIGHT, dtype=np.float32)[:, None]
    bent = cv2.remap(shades, right, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    grain = random.integers(-2, 3, bent.shape, np.int8)
    percent = cv2.convertScaleAbs(cv2.GaussianBlur(bent, (3, 3), 0.55) * light + grain)
    # Each channel follows a curve through the wood's colour, so pale tissue whitens instead of clipping.
    palette = 255 * (1 - (1 - np.clip(colour / 255, 0, 0.95)) ** (np.arange(256)[:, None] / 100) ** 1.5)
    return cv2.applyColorMap(percent, palette.astype(np.uint8)[:, None])
