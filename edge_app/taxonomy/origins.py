"""Countries of origin as people type them, and the populations that listings are limited to."""

import re
from functools import cache

from edge_app.taxonomy.spelling import fold

LANGUAGES = ("en", "es", "pt", "fr")

_REGIONS = {
    "africa": "AO BF BI BJ BW CD CF CG CI CM CV DJ DZ EG EH ER ET GA GH GM GN GQ GW KE KM LR LS LY MA MG ML MR MU MW "
    "MZ NA NE NG RE RW SC SD SH SL SN SO SS ST SZ TD TG TN TZ UG YT ZA ZM ZW",
    "neotropics": "AG AI AR AW BB BL BO BQ BR BS BZ CL CO CR CU CW DM DO EC GD GF GP GT GY HN HT JM KN KY LC MF MQ MS "
    "MX NI PA PE PR PY SR SV SX TC TT UY VC VE VG VI",
}
# Both Congos go by "Congo" and both are African, so either code gives the same advice.
_OTHER_NAMES = {
    "US": "usa, u s a, u s, united states of america, eua, eeuu, ee uu",
    "GB": "uk, great britain",
    "CD": "drc, rdc, dr congo, democratic republic of the congo, republique democratique du congo",
    "CG": "congo, republic of the congo, republique du congo",
    "CI": "ivory coast",
    "MM": "myanmar, burma",
    "RU": "russian federation",
    "TZ": "united republic of tanzania",
    "VN": "viet nam",
    "LA": "lao pdr",
    "TR": "turkey",
    "CZ": "czech republic",
}
_NOT_COUNTRIES = frozenset({"EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"})


@cache
def countries(language: str = "en") -> dict[str, str]:
    """Each country's name by its two-letter ISO code."""
    from babel import Locale

    names = Locale.parse(language).territories
    return {code: name for code, name in names.items() if code.isalpha() and code not in _NOT_COUNTRIES}


@cache
def _codes(language: str) -> dict[str, str]:
    return {fold(name): code for code, name in countries(language).items()}


@cache
def _short_names() -> dict[str, str]:
    from babel.core import get_global

    aliases = get_global("territory_aliases").items()
    three_letters = {old.lower(): new[0] for old, new in aliases if len(old) == 3 and old.isalpha() and not new[1:]}
    other = {name: code for code, names in _OTHER_NAMES.items() for name in names.split(", ")}
    two_letters = {code.lower(): code for code in countries() if code != "NA"}  # more often "not available"
    return three_letters | two_letters | other


def read_country(text: str) -> str | None:
    """The ISO code of a country typed by code, or by name in English, Spanish, Portuguese or French."""
    key = fold(text)
    named = (_codes(language).get(key) for language in LANGUAGES)
    return _short_names().get(key) or next(filter(None, named), None)


def read_origins(text: str) -> list[str | None]:
    """The countries in a text, with None for each part that names none."""
    if country := read_country(text):
        return [country]
    return [read_country(part) for part in re.split(r"[;|,/+]|\s(?:and|y|e|et|&)\s", text) if part.strip()]


def read_population(text: str) -> frozenset[str] | None:
    """The countries of a region or country that a listing names; None if it is not known here."""
    if region := _REGIONS.get(fold(text)):
        return frozenset(region.split())
    country = read_country(text)
    return frozenset({country}) if country else None
