"""Reaching a recorded finding again, from its stored pictures and the very bank that judged it."""

from typing import TYPE_CHECKING

from edge_app.errors import LogError
from edge_app.recognition.finding import Capture, Finding
from edge_app.records.entries import Judgement, Record
from edge_app.records.history import History

if TYPE_CHECKING:
    from edge_app.recognition.recogniser import Recogniser

TOLERANCE = 0.01
"""In probability. Processors and library versions round differently."""


def judgement_at(history: History, sequence: int) -> Record[Judgement]:
    """That finding, or the one that stands for that specimen."""
    record = history.record(sequence)
    if isinstance(record.entry, Judgement):
        return record
    if judgement := history.case(sequence).judgement:
        return judgement
    raise LogError(f"the specimen in entry {sequence} has no finding")


def replay(history: History, judgement: Judgement, recogniser: "Recogniser") -> Finding:
    entries = [history.record(sequence).entry for sequence in judgement.captures]
    captures = [Capture(history.images.load(entry.image), entry.field_width_mm) for entry in entries]
    return recogniser.recognise(captures, judgement.declaration, setup_trusted=judgement.setup_trusted)


def differences(recorded: Finding, again: Finding) -> list[str]:
    found = [
        f"{name}: recorded {getattr(recorded, name)}, now {getattr(again, name)}"
        for name in ("outcome", "rank", "taxon", "claim", "advice")
        if getattr(recorded, name) != getattr(again, name)
    ]
    then, now = ({each.label: each.probability for each in finding.candidates} for finding in (recorded, again))
    return found + [
        f"{label}: recorded {then.get(label, 0):.1%}, now {now.get(label, 0):.1%}"
        for label in then | now
        if abs(then.get(label, 0) - now.get(label, 0)) > TOLERANCE
    ]
