"""The anatomy of each simulated species: caricatures of the real timbers, of no use as references.

Lengths are in micrometres. A shade is brightness relative to the fibres' walls.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ground:
    """Fibres or tracheids, which stand in radial files."""

    cell: float
    lumen: float
    """How dark a cell's opening is, from 0 (closed) to 1."""
    mottle: float = 0.05


@dataclass(frozen=True)
class Rings:
    width: float
    latewood: float = 0.3
    """The share of the ring that is latewood."""
    shade: float = 0.85
    transition: float = 0.3
    """The share of the ring over which earlywood becomes latewood."""
    marginal: float = 0
    """Thickness of the parenchyma that closes each ring."""


@dataclass(frozen=True)
class Rays:
    per_mm: float
    width: float
    shade: float = 1.3


@dataclass(frozen=True)
class Pores:
    """Vessels, or a softwood's resin canals."""

    diameter: float
    per_mm2: float
    multiples: float = 0
    """The chance that a pore has another pressed against it along the ray."""
    zone: tuple[float, float] = (0, 1)
    """The part of the ring that holds them, from its start."""
    taper: float = 0
    """How much of their diameter they lose across the ring."""
    sheath: float = 10
    """Thickness of the parenchyma around each."""
    wings: float = 0
    """How far that parenchyma reaches sideways."""
    plugged: float = 0
    """The share filled with tyloses or pale deposits."""


@dataclass(frozen=True)
class Bands:
    """Parenchyma in tangential bands."""

    spacing: float
    thickness: float
    unbroken: float = 1


@dataclass(frozen=True)
class Anatomy:
    colour: tuple[int, int, int]
    """Red, green and blue."""
    ground: Ground
    rings: Rings
    rays: tuple[Rays, ...]
    pores: tuple[Pores, ...]
    bands: Bands | None = None


_PRACTICE = {
    "Acer saccharum": Anatomy(
        (212, 174, 134),
        Ground(18, 0.08, mottle=0.03),
        Rings(1500, latewood=0.06, shade=0.72, transition=0.04),
        (Rays(2.5, 42, 0.8), Rays(7, 12, 0.88)),
        (Pores(56, 36, multiples=0.15, sheath=0),),
    ),
    "Carapa guianensis": Anatomy(
        (142, 88, 62),
        Ground(32, 0.3),
        Rings(4200, shade=0.95, marginal=35),
        (Rays(4, 55, 1.22),),
        (Pores(130, 8, multiples=0.45, plugged=0.1),),
    ),
    "Cedrela odorata": Anatomy(
        (178, 118, 80),
        Ground(27, 0.42),
        Rings(2600, shade=0.86, marginal=130),
        (Rays(4, 26),),
        (Pores(270, 6, zone=(0.02, 0.14), sheath=25), Pores(190, 2.2, 0.2, zone=(0.2, 1), taper=0.45, sheath=18)),
    ),
    "Dalbergia nigra": Anatomy(
        (96, 60, 48),
        Ground(16, 0.06),
        Rings(1900, latewood=0.35, shade=0.6),
        (Rays(11, 16, 1.45),),
        (Pores(210, 1.8, multiples=0.2, sheath=16, wings=90),),
        Bands(115, 18, unbroken=0.7),
    ),
    "Fagus sylvatica": Anatomy(
        (190, 146, 108),
        Ground(17, 0.08),
        Rings(1700, latewood=0.18, shade=0.8, transition=0.15),
        (Rays(0.9, 130, 1.18), Rays(5, 14, 1.12)),
        (Pores(60, 115, multiples=0.1, zone=(0, 0.9), taper=0.45, sheath=0),),
    ),
    "Fraxinus americana": Anatomy(
        (188, 160, 118),
        Ground(21, 0.16),
        Rings(1700, latewood=0.65, shade=0.84, marginal=22),
        (Rays(6, 20, 1.17),),
        (Pores(210, 13, 0.1, zone=(0.05, 0.28), sheath=20), Pores(48, 9, 0.6, zone=(0.4, 0.95), sheath=26, wings=30)),
    ),
    "Milicia excelsa": Anatomy(
        (146, 106, 54),
        Ground(19, 0.1, mottle=0.03),
        Rings(5000, shade=0.96),
        (Rays(4, 40, 1.25),),
        (Pores(205, 2.8, multiples=0.25, sheath=55, wings=230, plugged=0.3),),
    ),
    "Picea abies": Anatomy(
        (228, 206, 162),
        Ground(36, 0.5, mottle=0.03),
        Rings(1900, latewood=0.2, shade=0.58, transition=0.45),
        (Rays(4, 12, 0.95),),
        (Pores(70, 0.5, zone=(0.5, 0.95), sheath=14),),
    ),
    "Pinus sylvestris": Anatomy(
        (222, 178, 116),
        Ground(50, 0.62, mottle=0.03),
        Rings(1250, latewood=0.33, shade=0.58, transition=0.08),
        (Rays(3, 14, 0.95),),
        (Pores(125, 2.6, zone=(0.6, 0.9), sheath=28),),
    ),
    "Quercus alba": Anatomy(
        (168, 132, 88),
        Ground(16, 0.06),
        Rings(2100, latewood=0.7, shade=0.78),
        (Rays(0.45, 270, 1.27), Rays(13, 11, 1.2)),
        (Pores(290, 8, zone=(0.05, 0.22), sheath=22, plugged=0.7), Pores(32, 22, 0.8, zone=(0.35, 0.97), sheath=22)),
        Bands(130, 14, unbroken=0.5),
    ),
    "Swietenia macrophylla": Anatomy(
        (156, 84, 54),
        Ground(19, 0.12),
        Rings(2300, shade=0.94, marginal=55),
        (Rays(7, 36, 1.42),),
        (Pores(165, 6, multiples=0.3, plugged=0.15),),
    ),
    "Tectona grandis": Anatomy(
        (150, 112, 62),
        Ground(24, 0.14, mottle=0.13),
        Rings(2400, latewood=0.5, shade=0.78, marginal=80),
        (Rays(3.2, 46, 1.25),),
        (Pores(250, 8, zone=(0.02, 0.13), sheath=25), Pores(140, 5, 0.3, zone=(0.2, 1), taper=0.5, plugged=0.3)),
    ),
}

_STRANGERS = {
    "Grevillea robusta": Anatomy(
        (150, 98, 72),
        Ground(18, 0.05, mottle=0.02),
        Rings(6000, shade=0.97),
        (Rays(1.3, 340, 1.35),),
        (Pores(110, 3, sheath=22, wings=120),),
        Bands(210, 70),
    ),
    "Lophira alata": Anatomy(
        (88, 44, 38),
        Ground(15, 0.02, mottle=0.02),
        Rings(6000, shade=0.97),
        (Rays(9, 9, 1.06),),
        (Pores(250, 0.9, multiples=0.6, plugged=0.5),),
        Bands(170, 75),
    ),
    "Ochroma pyramidale": Anatomy(
        (230, 216, 190),
        Ground(95, 0.45, mottle=0.02),
        Rings(9000, latewood=0, shade=1, transition=0.01),
        (Rays(1, 70, 0.9),),
        (Pores(260, 0.7, multiples=0.3),),
    ),
}

ANATOMY = _PRACTICE | _STRANGERS
PRACTICE_SPECIES = tuple(_PRACTICE)
STRANGERS = tuple(_STRANGERS)
"""Species kept out of the practice bank, to practise on wood that the bank lacks."""
