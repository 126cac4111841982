"""The `endgrain` command. With no subcommand it opens the console."""

from pathlib import Path
from typing import Annotated

import typer

from edge_app.cli import commands
from edge_app.cli.assembly import assemble, run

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
        from edge_app.tui.launch import open_console

        open_console(camera=camera, bank=bank, language=language)


def main() -> None:
    run(app)
