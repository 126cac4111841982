"""`endgrain sync`: fetch the laboratory's newest signed bank."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from edge_app.config import station_home
from edge_app.errors import SyncError, UsageError
from edge_app.presentation.banks import left_out
from edge_app.text import say

app = typer.Typer()


@app.command()
def sync(
    source: Annotated[
        str | None, typer.Argument(help="The repository's address or folder. Default: the settings'.")
    ] = None,
    trust: Annotated[Path | None, typer.Option(help="The laboratory's root file. Needed once; implies --save.")] = None,
    fingerprint: Annotated[
        str | None, typer.Option(help="Refuse the root file unless it has this fingerprint.")
    ] = None,
    replace_trust: Annotated[bool, typer.Option("--replace-trust", help="Give up the root trusted so far.")] = False,
    channel: Annotated[str | None, typer.Option(help="Such as stable or trial. Default: the settings'.")] = None,
    ca_file: Annotated[Path | None, typer.Option(help="The certificate of a private authority.")] = None,
    proxy: Annotated[str | None, typer.Option(help="Default: the settings', then the environment's.")] = None,
    save: Annotated[bool, typer.Option("--save", help="Keep the source and options for later syncs.")] = False,
) -> None:
    """Fetch, check and install the newest bank. Whatever goes wrong, the bank in use stays."""
    from edge_app.installed.sync.options import sync_options
    from edge_app.station import Station

    if not trust and (fingerprint is not None or replace_trust):
        raise UsageError("--fingerprint and --replace-trust go with --trust ROOT_FILE")
    options = sync_options(source, channel, ca_file, proxy)
    with Station(station_home()) as station:
        has_source = station.settings.sync.source or source
        if trust:
            found, new = station.offered_root(trust, replacing=replace_trust)
            say(f"Fingerprint of {trust}: {found}")
            if new and fingerprint is None and sys.stdin.isatty():
                typer.confirm("Is that the fingerprint the laboratory gave you?", abort=True)
            station.trust(trust, found if fingerprint is None else fingerprint, replacing=replace_trust)
        if trust or save:
            station.save_sync_options(options)
        status = station.sync(_show_progress, **options)
        if status.cause and has_source:  # Without a source there is nothing for the timer to do, which is no failure.
            raise SyncError(str(status.message))
        say("\n".join([str(status.message), *([] if status.cause else left_out(station.installed.state()))]))
    if channel and not (trust or save):
        say("The next sync returns to the channel in the settings; --save changes that.")


def _show_progress(done: int, needed: int) -> None:
    if needed and sys.stderr.isatty():
        print(
            f"\rDownloading {needed / 1e6:.1f} MB: {done / needed:4.0%}", end="\n" * (done == needed), file=sys.stderr
        )
