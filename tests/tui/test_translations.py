import gettext
import re

import pytest

from edge_app.errors import UsageError
from edge_app.locale import DOMAIN, FOLDER, Language
from edge_app.locale.update import TRANSLATED, read_catalogue, sentences
from edge_app.text import Message

UPDATE = "run `python -m edge_app.locale.update`, translate what it lists, and run it again"


@pytest.fixture(scope="module")
def english():
    return {entry.id for entry in sentences() if entry.id}


def kept(sentence):
    """What must survive translation: placeholders, and commands to type."""
    return sorted(re.findall(r"\{\w*\}|--[a-z-]+|endgrain (?:log|sync|demo|doctor|bank|enrol|cameras)", sentence))


@pytest.mark.parametrize("language", TRANSLATED)
def test_every_sentence_is_translated_and_compiled(language, english):
    catalogue = read_catalogue(language)
    translated = {entry.id: entry.string for entry in catalogue if entry.id and entry.string and not entry.fuzzy}
    assert {"Next board", "It covers logs, sawn wood and veneer."} <= english
    assert english - translated.keys() == set(), UPDATE
    assert [sentence for sentence in english if kept(sentence) != kept(translated[sentence])] == []
    compiled = gettext.translation(DOMAIN, FOLDER, [language])
    assert {sentence: compiled.gettext(sentence) for sentence in translated} == translated, UPDATE
    assert "model" in catalogue.last_translator


def test_a_stored_sentence_that_this_version_lacks_stays_in_english():
    assert Language("fr")(Message("An older {thing}.", {"thing": "{wording}\x1b"})) == "An older {wording}\ufffd."


def test_an_unknown_language_names_the_known():
    with pytest.raises(UsageError, match="en, es, pt, fr"):
        Language("de")
