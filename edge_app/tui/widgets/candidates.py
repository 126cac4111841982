"""A finding's candidates, as bars and as a tree."""

from collections.abc import Iterator, Sequence

from rich.text import Text
from textual.widget import Widget

from edge_app.locale import _
from edge_app.recognition.finding import Candidate, Finding, Outcome
from edge_app.tui import words
from edge_app.tui.look import CAUTION, GOOD, LABEL, STRONG, bar, fitted, lines, percent, text

NOTABLE = 0.005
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
        if not (self.finding and self.finding.candidates):
            return []
        kept = None if self.size.width >= WIDE else len("CITES")  # The appendix is spelt out below anyway.
        entries = [(each.name, each.probability, words.cites(each.cites)[:kept]) for each in self.finding.candidates]
        none = self.finding.none_probability
        return [*entries, (_("Not in the bank"), none, "")] if none and none >= NOTABLE else entries


def lineage(candidate: Candidate) -> tuple[str, ...]:
    ranks = (candidate.group and words.group(candidate.group), candidate.family or _("family unknown"), candidate.genus)
    return tuple(dict.fromkeys(name for name in (*ranks, candidate.name) if name))


def tree(finding: Finding, candidates: Sequence[Candidate]) -> Text:
    """Group, family, genus and species of these candidates, with what is sure marked."""
    sure = _sure(finding)

    def branches(paths: list[tuple[str, ...]], depth: int, indent: str) -> Iterator[Text]:
        nodes = list(dict.fromkeys(path[: depth + 1] for path in paths if len(path) > depth))
        for node in nodes:
            twig, stem = ("", "") if not depth else ("└ ", "  ") if node == nodes[-1] else ("├ ", "│ ")
            yield text(indent + twig, _node(node, sure))
            yield from branches([path for path in paths if path[: depth + 1] == node], depth + 1, indent + stem)

    return lines(*branches([lineage(candidate) for candidate in candidates], 0, ""))


def branch(finding: Finding, candidate: Candidate) -> Text:
    """One candidate's part of the tree, on one line."""
    path, sure = lineage(candidate), _sure(finding)
    return text(" → ").join(_node(path[: depth + 1], sure) for depth in range(len(path)))


def _sure(finding: Finding) -> tuple[str, ...]:
    if not finding.taxon or finding.outcome is Outcome.UNKNOWN:
        return ()
    taxon = words.group(finding.taxon)
    return next((path[: path.index(taxon) + 1] for path in map(lineage, finding.candidates) if taxon in path), ())


def _node(path: tuple[str, ...], sure: tuple[str, ...]) -> Text:
    mark = f" ({_('sure')})" if path == sure else ""
    return text((path[-1], STRONG if path == sure[: len(path)] else ""), (mark, GOOD))
