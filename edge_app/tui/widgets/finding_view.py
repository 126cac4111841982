"""A whole finding: the advice, the reason, the pictures, the candidates and the small print."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from edge_app.arrays import Image
from edge_app.bank.bank import Bank
from edge_app.presentation import wording
from edge_app.recognition.finding import Candidate, Finding
from edge_app.tui.language import _
from edge_app.tui.look import (
    CAUTION,
    ROOMY_ROWS,
    SIGNALS,
    STRONG,
    TALL_ROWS,
    facts,
    text,
)
from edge_app.tui.terminal import Terminal
from edge_app.tui.widgets.banner import Banner
from edge_app.tui.widgets.candidates import Bars, tree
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
        self.banner.show(SIGNALS[finding.advice], wording.claim(_, finding).upper(), wording.outcome(_, finding))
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
        chosen, rows = wording.in_view(finding, self.chosen), self.app.size.height
        leading = finding.candidates[: TREE_CANDIDATES if rows >= ROOMY_ROWS else 0]
        self.taxonomy.update(tree(finding, [*leading, chosen] if chosen else []))
        remarks = (
            (label, text((words, CAUTION if warning else "")))
            for label, words, warning in wording.remarks(_, finding, self.chosen)
            if label != _("Taxonomy") or rows < TALL_ROWS  # A tall screen shows the tree instead.
        )
        self.details.update(facts(*self._record, *remarks))
