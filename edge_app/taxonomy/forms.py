"""Product forms, and which of them each CITES annotation covers."""

import re
from enum import StrEnum

from edge_app.taxonomy.spelling import fold
from edge_app.text import Message


class Form(StrEnum):
    LOGS = "logs"
    SAWN_WOOD = "sawn wood"
    VENEER = "veneer"
    PLYWOOD = "plywood"
    TRANSFORMED_WOOD = "transformed wood"
    CHIPS = "chips"
    POWDER = "powder"
    EXTRACT = "extract"
    CHARCOAL = "charcoal"
    CARVINGS = "carvings"
    FINISHED_GOODS = "finished goods"
    RETAIL_GOODS = "goods packed for retail"
    INSTRUMENTS = "finished instruments"


FORM_NAMES = {
    Form.LOGS: Message("logs"),
    Form.SAWN_WOOD: Message("sawn wood"),
    Form.VENEER: Message("veneer"),
    Form.PLYWOOD: Message("plywood"),
    Form.TRANSFORMED_WOOD: Message("transformed wood"),
    Form.CHIPS: Message("chips"),
    Form.POWDER: Message("powder"),
    Form.EXTRACT: Message("extract"),
    Form.CHARCOAL: Message("charcoal"),
    Form.CARVINGS: Message("carvings"),
    Form.FINISHED_GOODS: Message("finished goods"),
    Form.RETAIL_GOODS: Message("goods packed for retail"),
    Form.INSTRUMENTS: Message("finished instruments"),
}
"""For a menu: show the message, and declare the form."""

# Folded words in English, Spanish, Portuguese and French, and Harmonized System headings.
_OTHER_WORDS = {
    Form.LOGS: "log, roundwood, round wood, trozas, troncos, toras, grumes, 4403",
    Form.SAWN_WOOD: "sawnwood, sawn, sawn timber, lumber, boards, planks, madera aserrada, madeira serrada, "
    "bois scie, bois scies, sciages, 4406, 4407",
    Form.VENEER: "veneers, veneer sheets, chapas, laminas, placage, placages, 4408",
    Form.PLYWOOD: "contrachapado, madera contrachapada, compensado, contreplaque, 4412",
    Form.TRANSFORMED_WOOD: "mouldings, moldings, madera transformada, madeira transformada, bois transforme, 4409",
    Form.CHIPS: "wood chips, woodchips, astillas, cavacos, copeaux",
    Form.POWDER: "polvo, po, poudre",
    Form.EXTRACT: "extracts, extracto, extrato, extrait",
    Form.CHARCOAL: "carbon, carbon vegetal, carvao, carvao vegetal, charbon, charbon de bois, 4402",
    Form.CARVINGS: "carving, beads, tallas, esculturas, sculptures",
    Form.FINISHED_GOODS: "finished, finished products, furniture, muebles, moveis, meubles, productos acabados, "
    "produtos acabados, produits finis, 9403",
    Form.RETAIL_GOODS: "retail, retail goods",
    Form.INSTRUMENTS: "instruments, musical instruments, instrumentos musicales, instrumentos musicais, "
    "instruments de musique",
}
_BY_WORD = {word: form for form, words in _OTHER_WORDS.items() for word in (form.value, *words.split(", "))}

_ALL = frozenset(Form)
_PRIMARY = frozenset({Form.LOGS, Form.SAWN_WOOD, Form.VENEER})
_PANELS = _PRIMARY | {Form.PLYWOOD}
_EVERYTHING = (_ALL, Message("It covers all wood, finished goods included."))

# An exemption that turns on weight, purpose or a powder's being spent cannot be told from the form: it stays covered.
_ANNOTATIONS = {
    "": _EVERYTHING,
    "#1": _EVERYTHING,
    "#4": _EVERYTHING,
    "#2": (_ALL - {Form.RETAIL_GOODS}, Message("It covers all but finished goods packed for retail.")),
    "#5": (_PRIMARY, Message("It covers logs, sawn wood and veneer.")),
    "#6": (_PANELS, Message("It covers logs, sawn wood, veneer and plywood.")),
    "#7": (
        frozenset({Form.LOGS, Form.CHIPS, Form.POWDER, Form.EXTRACT}),
        Message("It covers logs, chips, powder and extract."),
    ),
    "#10": (_ALL, Message("It covers all but finished instruments moved non-commercially.")),
    "#11": (
        _PANELS | {Form.EXTRACT, Form.POWDER},
        Message("It covers logs, sawn wood, veneer, plywood, powder and extract."),
    ),
    "#12": (_PANELS | {Form.EXTRACT}, Message("It covers logs, sawn wood, veneer, plywood and extract.")),
    "#14": (
        _ALL - {Form.RETAIL_GOODS},
        Message("It covers all but spent powder and goods packed for retail; chips, beads and carvings stay covered."),
    ),
    "#15": (
        _ALL - {Form.INSTRUMENTS},
        Message("It covers all but finished instruments, and finished goods with up to 10 kg of the wood a shipment."),
    ),
    "#17": (
        _PANELS | {Form.TRANSFORMED_WOOD},
        Message("It covers logs, sawn wood, veneer, plywood and transformed wood."),
    ),
}


def read_form(text: str) -> Form | None:
    """The form that a word or a tariff code names; None counts as not stated."""
    key = fold(text)
    code = re.fullmatch(r"(?:hs ?)?(\d{4})[\d ]*", key)
    return _BY_WORD.get(code[1] if code else key)


def coverage(annotation: str) -> tuple[frozenset[Form], Message]:
    """The forms that an annotation covers, and the same in words. One that is not known here covers everything."""
    unknown = Message("Look up annotation {annotation} for the products covered.", {"annotation": annotation})
    return _ANNOTATIONS.get(annotation, (_ALL, unknown))
