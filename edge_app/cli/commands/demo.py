"""`endgrain demo`: practise with no microscope and no bank."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def demo(
    language: Annotated[str | None, typer.Option(help="en, es, pt or fr. Default: the settings'.")] = None,
) -> None:
    """Practise on simulated wood: an honest, a false and an unknown consignment. No record is kept."""
    from edge_app.config import load_settings, station_home
    from edge_app.locale import Language
    from edge_app.tui.demo import run_demo

    run_demo(Language(language or load_settings(station_home()).station.language))
