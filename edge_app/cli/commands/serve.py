"""`endgrain serve`: the station with no screen."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def serve(
    context: typer.Context,
    camera: Annotated[
        str | None, typer.Option(help="usb, pi, simulated, or a folder or video to replay. Default: the settings'.")
    ] = None,
    bank: Annotated[Path | None, typer.Option(help="A bank file to use in place of the installed bank.")] = None,
) -> None:
    """Run the station with no screen: an HTTP API, and the triggers that settings.toml turns on."""
    from edge_app.config import station_home
    from edge_app.service import run

    before = context.find_root().params  # As in `endgrain --camera pi serve`.
    bank = bank or before["bank"]
    run.serve(station_home(), camera or before["camera"], Path(bank) if bank else None)
