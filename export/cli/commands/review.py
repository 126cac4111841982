"""`endgrain-lab review`: stations' findings against the laboratory's confirmations."""

from pathlib import Path
from typing import Annotated

import typer

from edge_app.errors import LogError, UsageError
from edge_app.text import say

app = typer.Typer()


@app.command()
def review(
    bundles: Annotated[list[Path], typer.Argument(help="Stations' evidence bundles, or their backup folders.")],
    keys: Annotated[
        list[Path], typer.Option("--key", help="A station's public key, or a folder of .pem files. Repeat for several.")
    ],
    confirmations: Annotated[
        Path | None, typer.Option(help="The laboratory's answers: a CSV with the columns seal and species.")
    ] = None,
    repo: Annotated[Path | None, typer.Option(help="The repository of banks, for versions and withdrawals.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Also write every board to this CSV.")] = None,
) -> None:
    """Set stations' findings beside the laboratory's: bank versions, error rates and withdrawn banks."""
    from edge_app.records.keys import read_public_keys
    from edge_app.taxonomy import Taxonomy
    from export.repository.layout import read_channels
    from export.review import boards as reviewing
    from export.review.answers import read_answers
    from export.review.output import Versions, sections, write_boards

    if output and (output.suffix.lower() != ".csv" or (confirmations and output.resolve() == confirmations.resolve())):
        raise UsageError(f"the output must be a .csv file other than the confirmations: {output}")
    taxonomy = Taxonomy.shipped()
    answers = read_answers(confirmations, taxonomy) if confirmations else {}
    versions = Versions(read_channels(repo) if repo else None)
    result = reviewing.review(bundles, read_public_keys(keys), answers, taxonomy)
    if result.boards or not result.refused:
        say("\n\n".join(sections(result, versions)))
        if output:
            write_boards(result, versions, output)
    if result.refused:
        raise LogError("left out of the review:\n  " + "\n  ".join(result.refused))
