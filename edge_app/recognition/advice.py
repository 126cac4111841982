"""What the inspector should do: one table of outcome, claim and CITES concern."""

from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum
from itertools import product

from edge_app.recognition.finding import Advice, Claim, Outcome
from edge_app.taxonomy import BankTaxa, Kind, ResolvedDeclaration, Taxon
from edge_app.taxonomy.cites import APPENDICES, Listing
from edge_app.text import Message


class Concern(StrEnum):
    """How CITES bears on a specimen."""

    NONE = "none"
    POSSIBLE = "possible"
    """A listed species cannot be excluded."""
    LISTED = "listed"
    """A listed taxon is declared or, where nothing is declared, is a plausible candidate."""
    UNDECLARED = "undeclared"
    """A listed taxon is a plausible candidate, and the papers name something else."""


_PASS, _PERMIT, _REFER, _RETAKE = Advice.NO_ACTION, Advice.CHECK_PERMIT, Advice.REFER, Advice.RETAKE
_IN_BANK = (Outcome.IDENTIFIED, Outcome.UNCERTAIN)
_ANY_CLAIM = (None, *Claim)

# fmt: off
_ROWS: tuple[tuple[tuple[Outcome, ...], tuple[Claim | None, ...], tuple[Advice, ...]], ...] = (
    # outcomes                        claims                                   none     possible listed   undeclared
    ((Outcome.IDENTIFIED,),           (None,),                                 (_PASS,   _PERMIT, _PERMIT, _PERMIT)),
    ((Outcome.UNCERTAIN,),            (None,),                                 (_RETAKE, _PERMIT, _PERMIT, _PERMIT)),
    (_IN_BANK,                        (Claim.CONSISTENT,),                     (_PASS,   _PERMIT, _PERMIT, _PERMIT)),
    (_IN_BANK,                        (Claim.INCONCLUSIVE,),                   (_RETAKE, _PERMIT, _PERMIT, _REFER)),
    (_IN_BANK,                        (Claim.INCONSISTENT, Claim.NOT_IN_BANK), (_REFER,  _REFER,  _REFER,  _REFER)),
    ((Outcome.UNKNOWN,),              _ANY_CLAIM,                              (_REFER,  _REFER,  _REFER,  _REFER)),
    ((Outcome.RETAKE, Outcome.ERROR), _ANY_CLAIM,                              (_RETAKE, _RETAKE, _RETAKE, _RETAKE)),
)
# fmt: on

ADVICE = {
    (outcome, claim, concern): advice
    for outcomes, claims, advices in _ROWS
    for outcome, claim in product(outcomes, claims)
    for concern, advice in zip(Concern, advices, strict=True)
}


def advise(
    bank: BankTaxa, outcome: Outcome, claim: Claim | None, declared: ResolvedDeclaration, plausible: Iterable[str]
) -> tuple[Advice, tuple[Message, ...]]:
    """The advice, and the notes that explain it. `plausible` holds the label of every class the wood could be."""
    cites = bank.taxonomy.cites
    candidates = {label: bank.taxonomy.describe(label) for label in plausible}
    taxa = (*declared.taxa, *candidates.values())
    listed = dict.fromkeys(listing for taxon in taxa for listing in cites.of(taxon))
    aside = _other_meanings(bank, declared, candidates.values()) if claim is Claim.CONSISTENT else []
    told = [listing for listing in listed if listing not in aside]
    held = {listing.taxon.genus for listing in listed if listing.applies(declared.countries, declared.form)}
    related = [listing for taxon in taxa for listing in (*cites.within(taxon), *bank.lacking(taxon))]
    possible = dict.fromkeys(
        listing
        for listing in related
        if listing not in told
        and listing.applies(declared.countries, declared.form)
        and not (listing.taxon.kind is Kind.GENUS and listing.taxon.genus in held)
    )
    doubtful = declared.doubtful or any(map(bank.is_doubtful, candidates))
    matched = {bank.labels[index] for index in declared.matches}

    if declared.stated and any(cites.of(taxon) for label, taxon in candidates.items() if label not in matched):
        concern = Concern.UNDECLARED
    elif listed:
        concern = Concern.LISTED
    else:
        concern = Concern.POSSIBLE if possible or doubtful else Concern.NONE
    advice = ADVICE[outcome, claim, concern]

    notes = [note for listing in told for note in listing.covers()]
    if told and not possible and not doubtful:
        notes += _exemption(listed, declared)
    notes += _not_excluded(possible)
    if others := ", ".join(listing.name for listing in aside if listing not in possible):
        notes.append(Message("The declared name is also used for {taxa}, which CITES lists.", {"taxa": others}))
    if notes:
        notes.append(cites.provenance())
    if doubtful:
        notes.append(Message("A name that is not known here could be that of a CITES-listed timber."))
    unsettled = outcome in _IN_BANK and ADVICE[outcome, claim, Concern.NONE] is Advice.RETAKE
    if unsettled and advice is not Advice.REFER and not declared.unrecognised:
        notes.append(Message("If another spot does not settle it, refer the specimen to a laboratory."))
    return advice, tuple(notes)


def _other_meanings(bank: BankTaxa, declared: ResolvedDeclaration, candidates: Collection[Taxon]) -> list[Listing]:
    """Listings that come only from other meanings of a name that the wood bears out, as Khaya does from `mahogany`."""

    def fits(taxon: Taxon) -> bool:
        return any(map(taxon.overlaps, candidates))

    brought = [(listing, fits(taxon)) for taxon in declared.taxa for listing in bank.taxonomy.cites.of(taxon)]
    return [listing for listing in dict(brought) if (listing, False) not in brought and not fits(listing.taxon)]


def _exemption(listings: Collection[Listing], declared: ResolvedDeclaration) -> Iterator[Message]:
    """Listed timber is never waved through on the papers' word alone, but the inspector is told if no listing holds."""
    if any(listing.applies(declared.countries, declared.form) for listing in listings):
        return
    if any(listing.covers_form(declared.form) for listing in listings):
        yield Message("The declared origin is outside that listing: if it is proven, no CITES permit is needed.")
    if not all(listing.covers_form(declared.form) for listing in listings):
        yield Message("The declared product form is outside that listing: if it is right, no CITES permit is needed.")


def _not_excluded(listings: Collection[Listing]) -> Iterator[Message]:
    for appendix in APPENDICES:
        if names := ", ".join(listing.name for listing in listings if listing.appendix == appendix):
            values = {"taxon": names, "appendix": appendix}
            yield Message("{taxon} (CITES Appendix {appendix}) cannot be excluded.", values)
