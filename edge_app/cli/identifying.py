"""Judging image files for `endgrain identify`, and writing a finding out for a terminal."""

from collections.abc import Iterator

from msgspec.structs import replace

from edge_app import limits
from edge_app.cli.batch import BatchItem
from edge_app.errors import ImageError, UsageError
from edge_app.imaging.load import load_image
from edge_app.installed.banks import BankInUse
from edge_app.recognition.finding import Capture, Finding
from edge_app.recognition.selftest import self_test
from edge_app.taxonomy.declared import Declaration


class FileJudge:
    def __init__(self, in_use: BankInUse, usual: Declaration, field_width_mm: float | None, *, logged: bool) -> None:
        """`usual` fills in whatever an item does not declare."""
        self._recogniser = self_test(in_use.bank)
        self._recogniser.taxa.resolve(usual)  # a declaration past the limits is a wrong call, not each file's fault
        self._in_use = in_use
        self._usual = usual
        self._field_width_mm = field_width_mm
        self._logged = logged

    def __call__(self, item: BatchItem) -> tuple[Finding, int | None]:
        """The finding, and its number in the log. One bad item never ends a batch."""
        own, usual = item.declaration, self._usual
        declaration = Declaration(own.names or usual.names, own.origins or usual.origins, own.form or usual.form)
        try:
            paths = item.paths[: limits.CAPTURES_A_SPECIMEN + 1]  # enough to be refused
            captures = [Capture(load_image(path), self._field_width_mm) for path in paths]
            finding = replace(self._recogniser.recognise(captures, declaration), unsigned=self._in_use.unsigned)
        except (ImageError, UsageError) as error:
            return replace(self._recogniser.unreadable(str(error), declaration), unsigned=self._in_use.unsigned), None
        if not self._logged:
            return finding, None

        from edge_app.station.recording import record_files

        record = record_files(self._in_use, captures, paths, declaration, finding, name=item.specimen or "")
        return finding, record.sequence


def finding_lines(item: BatchItem, finding: Finding, record: int | None) -> Iterator[str]:
    yield item.specimen or ", ".join(map(str, item.paths))
    claim = f"; claim {finding.claim.replace('_', ' ')}" if finding.claim else ""
    yield f"  {finding.advice.replace('_', ' ').upper()} ({finding.outcome}{claim}). {finding.reason}"
    for place, candidate in enumerate(finding.candidates):
        if place == 0 or candidate.probability >= 0.001:
            ranks = (candidate.genus, candidate.family or "family unknown", candidate.group)
            listing = f", CITES {candidate.cites}" if candidate.cites else ""
            placed = ", ".join(filter(None, ranks)) + listing
            yield f"  {min(candidate.probability, 0.999):6.1%}  {candidate.name} ({placed})"
    if finding.none_probability is not None:
        yield f"  {min(finding.none_probability, 0.999):6.1%}  none of these"
    yield from (f"  {note}" for note in finding.notes)
    if finding.selected:
        yield "  Selected: " + ", ".join(f"{name} {weight:.2f}" for name, weight in finding.selected.items())
    marks = {"SIMULATED bank, for practice": finding.simulated, "unsigned bank": finding.unsigned}
    marks |= {"rests on local references": finding.local, f"saved as record {record}": record is not None}
    if any(marks.values()):
        yield f"  [{'; '.join(mark for mark, applies in marks.items() if applies)}]"
