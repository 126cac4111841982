"""Opening and closing the console."""

import gc
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from edge_app.cameras.simulated import SimulatedCamera
from edge_app.config import load_settings
from edge_app.errors import EndgrainError, UsageError
from edge_app.imaging.load import decode_image, encode_jpeg
from edge_app.installed.store import BankStore
from edge_app.locale import set_language
from edge_app.station import Station
from edge_app.tui.stage import SimulatedStage, Stage
from edge_app.tui.terminal import is_interactive, probe


def open_console(*, camera: str | None = None, bank: Path | None = None, language: str | None = None) -> None:
    set_language(language or load_settings().station.language)
    if not is_interactive():
        raise UsageError("the console needs a terminal (over SSH, use `ssh -t`). For scripts, use `endgrain identify`")
    with ExitStack() as held:
        station = held.enter_context(Station(camera, bank))
        run(station, stage_for(station), held)


def stage_for(station: Station) -> Stage:
    return SimulatedStage(station.driver) if isinstance(station.driver, SimulatedCamera) else Stage()


def run(station: Station, stage: Stage, held: ExitStack) -> None:
    """`held` is released even if the terminal vanishes."""
    from edge_app.tui.app import ConsoleApp

    app = ConsoleApp(station, probe(), stage)
    app.connection.leave_on_hangup(held.close)
    _warm_up(station)
    gc.freeze()  # Sweeping the libraries and the bank again and again would stall a finding now and then.
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)


def _warm_up(station: Station) -> None:
    """What the first finding would otherwise wait for: the picture decoders, and the station's copy of a bank file."""
    decode_image(encode_jpeg(np.zeros((8, 8, 3), np.uint8)), "warm-up")
    if bank := station.status().bank:
        with suppress(EndgrainError, OSError):  # That finding will meet the fault again, and report it.
            BankStore().keep(bank.bank)
