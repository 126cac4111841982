"""`python -m edge_app.doctor`: the installer's proof that this machine can capture, identify and record a board."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from edge_app.locale import ENGLISH
from edge_app.presentation.wording import headline
from edge_app.simulation import PRACTICE_SPECIES
from edge_app.station.live import LiveStation

with TemporaryDirectory() as home, LiveStation(Path(home), "simulated") as station:
    board = station.capture()
if board.finding.taxon != PRACTICE_SPECIES[0] or not board.saved:
    sys.exit(f"A simulated board of {PRACTICE_SPECIES[0]} gave: {board.not_saved or board.finding.reason}")
print(f"A simulated board was judged and recorded: {headline(ENGLISH, board.finding)}")
