"""`endgrain sync`: fetch the laboratory's newest signed bank."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from edge_app.errors import SyncError, UsageError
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
    from msgspec.structs import replace

    from edge_app.config import load_settings, set_setting
    from edge_app.installed.releases import channel_target
    from edge_app.installed.sync import update
    from edge_app.installed.sync.fetchers import is_url

    if not trust and (fingerprint is not None or replace_trust):
        raise UsageError("--fingerprint and --replace-trust go with --trust ROOT_FILE")
    if source and "://" not in source:
        source = str(Path(source).expanduser().absolute())
    elif source and not is_url(source):
        raise UsageError("the source must be a folder, or an address that starts with http:// or https://")
    options = {"source": source, "channel": channel, "ca_file": ca_file and ca_file.absolute(), "proxy": proxy}
    given = {name: value for name, value in options.items() if value}
    settings = replace(load_settings().sync, **given)
    channel_target(settings.channel)
    if trust:
        _trust(trust, fingerprint, replace_trust)
    if trust or save:
        for name, value in given.items():
            set_setting(f"sync.{name}", value)
    status = update.sync(settings, progress=_show_progress)
    if status.cause and settings.source:  # without a source there is nothing for the timer to do, which is no failure
        raise SyncError(str(status.message))
    say(str(status.message))
    if not status.cause:
        _show_left_out()
    if channel and not (trust or save):
        say("The next sync returns to the channel in the settings; --save changes that.")


def _trust(path: Path, expected: str | None, replace_trust: bool) -> None:
    from edge_app.installed.sync.trust import fingerprint, read_root, trust, trusted_root

    root = read_root(path)
    found = fingerprint(root)
    say(f"Fingerprint of {path}: {found}")
    if expected is not None and "".join(filter(str.isalnum, expected.lower())) != found.replace("-", ""):
        raise SyncError(f"that is not the fingerprint {expected}, so the root file was not trusted")
    if not replace_trust and (earlier := trusted_root()):
        if fingerprint(earlier) == found:
            return
        raise SyncError(
            f"this station already trusts {fingerprint(earlier)}, and follows that laboratory's new keys by itself. "
            "To trust this root instead, add --replace-trust"
        )
    if expected is None and sys.stdin.isatty():
        typer.confirm("Is that the fingerprint the laboratory gave you?", abort=True)
    trust(root)


def _show_progress(done: int, needed: int) -> None:
    if needed and sys.stderr.isatty():
        print(
            f"\rDownloading {needed / 1e6:.1f} MB: {done / needed:4.0%}", end="\n" * (done == needed), file=sys.stderr
        )


def _show_left_out() -> None:
    from edge_app.installed.banks import InstalledBanks
    from edge_app.presentation.banks import left_out

    for line in left_out(InstalledBanks().state()):
        say(line)
