"""Opening and closing the console."""

import gc
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from edge_app.cameras.simulated import SimulatedCamera
from edge_app.config import load_settings
from edge_app.errors import EndgrainError, UsageError
from edge_app.imaging.load import decode_image, encode_jpeg
from edge_app.locale import Language
from edge_app.station import LiveStation
from edge_app.tui.stage import SimulatedStage, Stage
from edge_app.tui.terminal import is_interactive, probe


def open_console(
    home: Path, *, camera: str | None = None, bank: Path | None = None, language: str | None = None
) -> None:
    spoken = Language(language or load_settings(home).station.language)
    if not is_interactive():
        raise UsageError("the console needs a terminal (over SSH, use `ssh -t`). For scripts, use `endgrain identify`")
    with ExitStack() as held:
        station = held.enter_context(LiveStation(home, camera, bank))
        run(station, stage_for(station), spoken, held)


def stage_for(station: LiveStation) -> Stage:
    return SimulatedStage(station.driver) if isinstance(station.driver, SimulatedCamera) else Stage()


def run(station: LiveStation, stage: Stage, language: Language, held: ExitStack) -> None:
    """`held` is released even if the terminal vanishes."""
    from edge_app.tui.app import ConsoleApp

    app = ConsoleApp(station, probe(), stage, language)
    app.connection.leave_on_hangup(held.close)
    _warm_up(station)
    gc.freeze()  # Sweeping the libraries and the bank again and again would stall a finding now and then.
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)


def _warm_up(station: LiveStation) -> None:
    """What the first finding would otherwise wait for: the picture decoders, and the station's copy of a bank file."""
    decode_image(encode_jpeg(np.zeros((8, 8, 3), np.uint8)), "warm-up")
    if bank := station.status().bank:
        with suppress(EndgrainError, OSError):  # That finding will meet the fault again, and report it.
            station.installed.keep(bank.bank)
