"""The inspector's language. `python -m edge_app.locale.update` refreshes the catalogues beside this module."""

import gettext
from pathlib import Path

from edge_app.errors import UsageError
from edge_app.text import Message, printable

FOLDER = Path(__file__).parent
DOMAIN = "endgrain"
LANGUAGES = {"en": "English", "es": "Español", "pt": "Português", "fr": "Français"}

_catalogue = gettext.NullTranslations()
_language = "en"


def set_language(language: str) -> None:
    global _catalogue, _language
    if language not in LANGUAGES:
        raise UsageError(f"there is no language `{language}`: choose one of {', '.join(LANGUAGES)}")
    _catalogue = gettext.translation(DOMAIN, FOLDER, [language], fallback=language == "en")
    _language = language


def language() -> str:
    return _language


def _(message: str | Message, /, **values: object) -> str:
    """A literal template or a stored `Message` in the current language, filled in and safe to print."""
    if isinstance(message, str):
        message = Message(message)
    message = Message(message.template, message.values | {name: str(value) for name, value in values.items()})
    return printable(message.fill(_catalogue.gettext(message.template))) if message.template else ""
