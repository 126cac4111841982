"""A whole finding: the advice, the reason, the pictures, the candidates and the small print."""

from collections.abc import Sequence

from msgspec.structs import replace
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from edge_app.arrays import Image
from edge_app.bank.bank import Bank
from edge_app.locale import _
from edge_app.recognition.finding import Candidate, Finding, Outcome
from edge_app.records.cases import cautions
from edge_app.text import Message
from edge_app.tui import words
from edge_app.tui.look import CAUTION, ROOMY_ROWS, STRONG, TALL_ROWS, facts, lines, percent, text
from edge_app.tui.terminal import Terminal
from edge_app.tui.widgets.banner import Banner
from edge_app.tui.widgets.candidates import Bars, branch, tree
from edge_app.tui.widgets.picture_pair import PicturePair

TREE_CANDIDATES = 3


class FindingView(Vertical):
    """Built once and filled for each finding, since mounting widgets would cost more than recognition."""

    def __init__(self, terminal: Terminal) -> None:
        super().__init__()
        self.banner, self.pictures, self.bars = Banner(terminal), PicturePair(terminal), Bars()
        self.reason, self.taxonomy, self.details = Static(id="reason"), Static(id="tree"), Static(id="details")
        self.scroller = VerticalScroll(can_focus=False)
        self.finding: Finding | None = None
        self.chosen = self._turn = 0
        self._bank: Bank | None = None
        self._record: Sequence[tuple[str, str | Text]] = ()

    def compose(self) -> ComposeResult:
        yield self.banner
        with self.scroller:
            yield self.reason
            with Horizontal(id="evidence"):
                yield self.pictures
                with Vertical(id="candidates"):
                    yield self.bars
                    yield self.taxonomy
            yield self.details

    def show(self, finding: Finding, capture: Image | None, bank: Bank | None, *record: tuple[str, str | Text]) -> None:
        self._record = record
        self.finding, self._bank, self.chosen, self._turn = finding, bank, 0, 0
        self.banner.show(words.ADVICE[finding.advice], words.claim(finding).upper(), words.outcome(finding))
        self.reason.update(text((_(finding.reason), STRONG)))
        self.pictures.left.show(capture, _("This board") if capture is not None else _("Picture not on this station"))
        self.scroller.scroll_home(animate=False, immediate=True)
        self._show_candidate()

    def annotate(self, *record: tuple[str, str | Text]) -> None:
        """What the log adds to the finding: the papers, the decision, corrections."""
        self._record = record
        self._show_details()

    def choose(self, step: int) -> None:
        if self.finding and self.finding.candidates:
            self.chosen, self._turn = (self.chosen + step) % len(self.finding.candidates), 0
            self._show_candidate()

    def turn(self, step: int) -> None:
        """To another reference picture of the chosen candidate."""
        self._turn += step
        self._show_candidate()

    def on_resize(self) -> None:
        self._show_details()

    @property
    def candidate(self) -> Candidate | None:
        return self.finding.candidates[self.chosen] if self.finding and self.finding.candidates else None

    def _show_candidate(self) -> None:
        if self.finding is None:
            return
        self.bars.show(self.finding, self.chosen)
        if candidate := self.candidate:
            self.pictures.right.show_reference(self._bank, candidate.label, self._turn, candidate.name)
        else:
            self.pictures.right.show(None, "")
        self._show_details()

    def _show_details(self) -> None:
        if (finding := self.finding) is None:
            return
        chosen, rows = self.candidate, self.app.size.height
        if finding.outcome is Outcome.UNKNOWN and not self.chosen:  # First in a list of woods that it is not.
            chosen = None
        leading = finding.candidates[: TREE_CANDIDATES if rows >= ROOMY_ROWS else 0]
        self.taxonomy.update(tree(finding, [*leading, chosen] if chosen else []))
        covers = chosen.cites_covers if chosen else ()
        warnings = cautions(replace(finding, unsigned=finding.unsigned and not finding.simulated))
        trusted = sorted(finding.selected.items(), key=lambda descriptor: -descriptor[1])
        self.details.update(
            facts(
                *self._record,
                ("CITES", _cites(finding, chosen) if chosen else ""),
                (_("Caution"), text((" ".join(map(_, warnings)), CAUTION))),
                (_("Note"), lines(*(_(note) for note in finding.notes if note not in covers))),
                (_("Taxonomy"), branch(finding, chosen) if chosen and rows < TALL_ROWS else ""),
                (_("Descriptors"), ", ".join(f"{name} {weight:.0%}" for name, weight in trusted)),
            )
        )


def _cites(finding: Finding, candidate: Candidate) -> Text:
    """That a mere candidate is unlisted must not reassure, nor its listing pass for the board's."""
    listed = listing(candidate.name, candidate.cites_covers)
    if finding.outcome is Outcome.IDENTIFIED and candidate.name == finding.taxon:
        return listed
    doubt = _("Only a candidate ({share}).", share=percent(candidate.probability))
    return text(doubt, " ", listed) if candidate.cites_covers else Text()


def listing(name: str, covers: Sequence[Message]) -> Text:
    return text((" ".join(map(_, covers)), CAUTION) if covers else _("{name} is not listed.", name=name))
