"""The `endgrain` command. With no subcommand it opens the console."""

import atexit
import ctypes
import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from edge_app.cli import commands
from edge_app.cli.assembly import assemble, run

_M_ARENA_MAX = -8  # From glibc's malloc.h.

app = assemble(commands)


@app.callback(invoke_without_command=True)
def console(
    context: typer.Context,
    camera: Annotated[
        str | None, typer.Option(help="usb, pi, simulated, or a folder or video to replay. Default: the settings'.")
    ] = None,
    bank: Annotated[Path | None, typer.Option(help="A bank file to use in place of the installed bank.")] = None,
    language: Annotated[str | None, typer.Option(help="en, es, pt or fr. Default: the settings'.")] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version and stop.")] = False,
) -> None:
    """Identify timber from its end grain. With no command, open the inspector's console."""
    if version:
        from importlib.metadata import version as installed_version

        print(installed_version("endgrain"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        from edge_app.config import station_home
        from edge_app.tui.launch import open_console

        open_console(station_home(), camera=camera, bank=bank, language=language)


def main() -> None:
    _economise()
    run(app)


def _economise() -> None:
    """Must come before numpy is imported and before any thread starts."""
    # A station's matrices are too small to gain from threads, which would spin on the other cores as it starts.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # Sweeping the libraries on the way out takes as long as several findings.
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)  # Each thread would otherwise keep a heap of frames of its own.
