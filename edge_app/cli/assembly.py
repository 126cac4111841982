"""What both command lines share: gathering commands and turning failures into messages."""

import importlib
import io
import pkgutil
import sys
from types import ModuleType

import typer

from edge_app.errors import EndgrainError
from edge_app.text import warn


def assemble(commands: ModuleType) -> typer.Typer:
    """Join the `app` of every module in a package. A named `Typer` becomes a group, an unnamed one plain commands."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    return app


def run(app: typer.Typer) -> None:
    """Run a command line. An `EndgrainError` or `OSError` is printed as a message and sets the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal without "ê" must not end the command
    try:
        app()
    except EndgrainError as error:
        warn(f"Error: {error}")
        sys.exit(error.exit_status)
    except OSError as error:
        warn(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
        sys.exit(1)
