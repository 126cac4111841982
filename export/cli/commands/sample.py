"""`endgrain-lab sample`: a data set of simulated wood."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from edge_app.text import say

app = typer.Typer()


@app.command()
def sample(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    trees: Annotated[int, typer.Option(min=1, help="Specimens of each species.")] = 6,
    spots: Annotated[int, typer.Option(min=1, help="Images of each specimen.")] = 2,
) -> None:
    """Write a data set of simulated wood, to try `build` on."""
    from edge_app.simulation import PRACTICE_SPECIES, write_sample

    images = write_sample(folder, trees=trees, spots=spots)
    say(f"Wrote {len(images)} simulated images of {len(PRACTICE_SPECIES)} species to {folder}.")
    say(f"Next: endgrain-lab build {shlex.quote(str(folder))} -o sample.bank --pool classic")
