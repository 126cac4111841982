"""A finding's candidates, as bars and as a tree."""

from collections.abc import Iterator, Sequence

from rich.text import Text
from textual.widget import Widget

from edge_app.presentation import wording
from edge_app.presentation.wording import percent
from edge_app.recognition.finding import Candidate, Finding, Outcome
from edge_app.tui.language import _
from edge_app.tui.look import (
    CAUTION,
    GOOD,
    LABEL,
    STRONG,
    bar,
    fitted,
    lines,
    text,
)

WIDE = 50


class Bars(Widget):
    """One line a candidate. The chosen one is marked."""

    finding: Finding | None = None
    chosen = 0

    def show(self, finding: Finding, chosen: int) -> None:
        self.finding, self.chosen = finding, chosen
        self.styles.height = len(self._entries())
        self.refresh()

    def render(self) -> Text:
        entries = self._entries()
        listing = max((len(appendix) + 1 for _name, _share, appendix in entries if appendix), default=0)
        room = self.size.width - 8 - listing
        name_width = min(max((len(name) for name, _share, _appendix in entries), default=0), room - 5)
        return lines(
            *(
                text(
                    ("> " if place == self.chosen else "  ", STRONG),
                    (fitted(name, max(1, name_width)) + " ", STRONG if place == self.chosen else ""),
                    bar(share, min(30, room - name_width), LABEL),
                    f" {percent(share):>4}",
                    (f" {appendix}" if appendix else "", CAUTION),
                )
                for place, (name, share, appendix) in enumerate(entries)
            )
        )

    def _entries(self) -> list[tuple[str, float, str]]:
        kept = None if self.size.width >= WIDE else len("CITES")  # The appendix is spelt out below anyway.
        rows = wording.candidates(_, self.finding) if self.finding else []
        return [(name, probability, listing[:kept]) for name, probability, listing in rows]


def tree(finding: Finding, candidates: Sequence[Candidate]) -> Text:
    """Group, family, genus and species of these candidates, with what is sure marked."""
    sure = _sure(finding)

    def branches(paths: list[tuple[str, ...]], depth: int, indent: str) -> Iterator[Text]:
        nodes = list(dict.fromkeys(path[: depth + 1] for path in paths if len(path) > depth))
        for node in nodes:
            twig, stem = ("", "") if not depth else ("└ ", "  ") if node == nodes[-1] else ("├ ", "│ ")
            yield text(indent + twig, _node(node, sure))
            yield from branches([path for path in paths if path[: depth + 1] == node], depth + 1, indent + stem)

    return lines(*branches([wording.lineage(_, candidate) for candidate in candidates], 0, ""))


def _sure(finding: Finding) -> tuple[str, ...]:
    if not finding.taxon or finding.outcome is Outcome.UNKNOWN:
        return ()
    taxon = wording.group(_, finding.taxon)
    paths = (wording.lineage(_, candidate) for candidate in finding.candidates)
    return next((path[: path.index(taxon) + 1] for path in paths if taxon in path), ())


def _node(path: tuple[str, ...], sure: tuple[str, ...]) -> Text:
    mark = f" ({_('sure')})" if path == sure else ""
    return text((path[-1], STRONG if path == sure[: len(path)] else ""), (mark, GOOD))
