"""`endgrain doctor`: check a station and name the fix for each failure."""

from pathlib import Path
from typing import Annotated

import typer

from edge_app.text import say

app = typer.Typer()


@app.command()
def doctor(
    camera: Annotated[str | None, typer.Option(help="The camera to check. Default: the settings'.")] = None,
    bank: Annotated[Path | None, typer.Option(help="A bank file to check in place of the installed bank.")] = None,
) -> None:
    """Check camera, bank, storage, clock and permissions, and time a finding. Exits with 1 if a check fails."""
    from edge_app.config import station_home
    from edge_app.doctor.examine import examine
    from edge_app.doctor.result import Grade

    failures = 0
    for subject, result in examine(station_home(), camera, bank):
        say(f"{result.grade:<5} {subject:<12} {result.found}")
        if result.fix:
            say(f"{'':<5} {'':<12} Fix: {result.fix}")
        failures += result.grade is Grade.FAIL
    say(f"\n{failures} to mend before this station is ready." if failures else "\nThis station is ready.")
    if failures:
        raise typer.Exit(1)
