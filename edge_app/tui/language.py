"""The language of the console that is running. Each console has its own."""

from typing import TYPE_CHECKING, cast

from textual._context import active_app

from edge_app.installed.banks import NO_BANK
from edge_app.locale import Language
from edge_app.text import Message

if TYPE_CHECKING:
    from edge_app.tui.app import ConsoleApp


def language() -> Language:
    return cast("ConsoleApp", active_app.get()).language


def _(message: str | Message, /, **values: object) -> str:
    """Translate for the console. `NO_BANK` names a command, so it is reworded: the console has a screen for that."""
    return language()(
        Message("No bank yet. Get one from your laboratory.") if message == NO_BANK else message, **values
    )
