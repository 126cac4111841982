"""Changing the language from the console."""

from typing import Any

from edge_app.config import set_setting
from edge_app.locale import LANGUAGES, language, set_language
from edge_app.tui.text_page import TextPage
from edge_app.tui.widgets.keybar import Key


def language_key(page: TextPage[Any]) -> Key:
    """It names the next language in that language, for someone who cannot read the present one."""
    codes = list(LANGUAGES)
    following = codes[(codes.index(language()) + 1) % len(codes)]

    def switch() -> None:
        set_language(following)
        page.redraw()
        page.attempt(lambda: set_setting("station.language", following), lambda _settings: None)

    return Key("l", LANGUAGES[following], switch)
