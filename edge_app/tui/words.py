"""How the console words and colours what the station reports."""

from datetime import UTC, datetime
from typing import NamedTuple

from edge_app.bank.manifest import Manifest
from edge_app.locale import _
from edge_app.recognition.finding import Advice, Claim, Finding, Outcome, Rank
from edge_app.records.cases import Case
from edge_app.records.entries import Consignment, Decision, Record
from edge_app.station.banks import NO_BANK
from edge_app.taxonomy.declared import Declaration
from edge_app.taxonomy.forms import FORM_NAMES
from edge_app.text import Message


class Signal(NamedTuple):
    words: Message
    ink: str
    colour: str

    @property
    def style(self) -> str:
        return f"{self.ink} on {self.colour}"

    @property
    def lettering(self) -> str:
        """Its colour on the screen's own background."""
        return f"bold bright_{self.colour}"


# Signals are drawn in large letters, so a translation has room for some 18, from A to Z.
ADVICE = {
    Advice.NO_ACTION: Signal(Message("No action"), "black", "green"),
    Advice.CHECK_PERMIT: Signal(Message("Check permit"), "black", "yellow"),
    Advice.REFER: Signal(Message("Refer"), "bold bright_white", "red"),
    Advice.RETAKE: Signal(Message("Retake"), "bold bright_white", "blue"),
}
CHECK = {
    True: Signal(Message("Check passed"), "black", "green"),
    False: Signal(Message("Check failed"), "bold bright_white", "red"),
}
WHICH_BOARD = Signal(Message("Press N or A"), "bold bright_white", "blue")
CLAIMS = {
    None: Message("Nothing declared"),
    Claim.CONSISTENT: Message("Matches the papers"),
    Claim.INCONSISTENT: Message("Does not match the papers"),
    Claim.INCONCLUSIVE: Message("Papers not confirmed"),
    Claim.NOT_IN_BANK: Message("Declared wood not in the bank"),
}
ACTIONS = {
    "release": Message("Release"),
    "hold": Message("Hold"),
    "sample": Message("Send a sample"),
}
_GROUPS = {"hardwood": Message("hardwood"), "softwood": Message("softwood")}
_SURE_OF = {
    Rank.SPECIES: Message("Identified: {taxon}"),
    Rank.GENUS: Message("Genus {taxon}, species uncertain"),
    Rank.FAMILY: Message("Family {taxon}, genus uncertain"),
    Rank.GROUP: Message("Uncertain {taxon}"),
}


def outcome(finding: Finding) -> str:
    """What the wood is, in a few words."""
    match finding.outcome:
        case Outcome.RETAKE | Outcome.ERROR:
            return _("No usable picture")
        case Outcome.UNKNOWN:
            return _("Unknown wood")
    if not (finding.rank and finding.taxon):
        return _("Uncertain")
    rank = Rank.SPECIES if finding.outcome is Outcome.IDENTIFIED else finding.rank
    return _(_SURE_OF[rank], taxon=group(finding.taxon))


def claim(finding: Finding) -> str:
    """With no declaration it says so, lest a green screen pass for the papers' being right."""
    return _(CLAIMS[finding.claim]) if finding.candidates else ""


def outdated(case: Case) -> str:
    """A warning, if the board was judged against other papers than its consignment now has."""
    judgement, consignment = case.judgement, case.consignment
    if judgement and consignment and judgement.entry.declaration != consignment.entry.declaration:
        return _("Judged before the papers were corrected: check this board again.")
    return ""


def wood(finding: Finding) -> str:
    """Shorter still, for a table."""
    return finding.taxon if finding.outcome is Outcome.IDENTIFIED and finding.taxon else outcome(finding)


def joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def title(consignment: Record[Consignment] | None) -> str:
    if consignment is None:
        return _("Quick look")
    return joined(consignment.entry.reference, consignment.entry.container) or _("Consignment")


def declared(declaration: Declaration) -> str:
    return joined("; ".join(declaration.names), "; ".join(declaration.origins), form(declaration.form))


def form(name: str | None) -> str:
    return next((_(words) for known, words in FORM_NAMES.items() if known == name), name or "")


def decision(decided: Decision) -> str:
    return joined(action(decided.action), _("seal {seal}", seal=decided.seal) if decided.seal else "", decided.note)


def scale(field_width_mm: float | None) -> str:
    return (
        _("The picture is {width} mm wide.", width=f"{field_width_mm:.2f}") if field_width_mm else _("Not calibrated.")
    )


def measured(manifest: Manifest) -> str:
    """What a bank's figures are worth."""
    if manifest.simulated:
        return _("Measured on simulated wood: it says nothing about real wood.")
    if manifest.accuracy is None:
        return _("This bank is too small to be measured.")
    return (
        _("Measured on specimens left out of the bank.")
        if manifest.accuracy.new_trees
        else _("Not tested on new trees: expect less.")
    )


def problem(message: Message) -> str:
    """The station's advice for a missing bank is a command, which the console has a screen for."""
    return _("No bank yet. Get one from your laboratory.") if message == NO_BANK else _(message)


def group(name: str) -> str:
    return _(_GROUPS[name]) if name in _GROUPS else name


def action(name: str) -> str:
    return _(ACTIONS[name]) if name in ACTIONS else name


def cites(appendix: str | None) -> str:
    return f"CITES {appendix}" if appendix else ""


def moment(time: datetime) -> str:
    """In the station's time zone."""
    return f"{time.astimezone():%Y-%m-%d %H:%M}"


def dated(time: datetime) -> str:
    days = (datetime.now(UTC) - time).days
    return _("{time} (days ago: {days})", time=moment(time), days=days) if days > 0 else moment(time)
