"""Saving, listing, searching, exporting and verifying, in a day's log and in one of many years."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.processes import ENDGRAIN, children_cpu, run
from benchmarks.report import Row
from benchmarks.timing import Work, once, repeated
from edge_app.presentation.exporting import export_records
from edge_app.recognition.finding import Candidate, Claim, Finding
from edge_app.records.cases import Query
from edge_app.records.entries import Captured, Closing, Consignment, Decision, Judgement, Specimen
from edge_app.records.log import Log, Writer
from edge_app.taxonomy.declared import Declaration
from tests.records.making import SHIFT, add_board, finding

BOARDS = 10
NAMES = [f"{genus} species{number}" for genus in ("Cedrela", "Dalbergia", "Quercus", "Khaya") for number in range(28)]


def export(inputs: Inputs) -> Iterator[Row]:
    """The log and its exports, at 500 and 10,000 records."""
    for size in (500, 10_000):
        yield from _measure(inputs, size)


def large_log(inputs: Inputs) -> Iterator[Row]:
    """The log and its exports, at 500,000 records."""
    yield from _measure(inputs, 500_000)


def _measure(inputs: Inputs, size: int) -> Iterator[Row]:
    home, scratch = inputs.made(f"station-{size}", partial(fill, size=size)), inputs.scratch()
    with Log(home / "records") as log:
        for name, work in _quick_works(log, inputs).items():
            yield Row(f"{size:,}: {name}", repeated(work, 5))
    commands = {
        "export as JSON Lines": ("export", scratch / "all.jsonl"),
        "export as CSV": ("export", scratch / "all.csv"),
        "verify": ("verify",),
    }
    for name, command in commands.items():
        timing = once(partial(run, *ENDGRAIN, "log", *command, home=home), children_cpu)
        yield Row(f"{size:,}: endgrain log {name}", timing)


def fill(home: Path, size: int) -> None:
    """Findings of a realistic size. All share one tiny image, so verifying and exporting time the entries alone."""
    chance = random.Random(0)
    findings = [realistic_finding(chance) for _ in range(200)]
    with Log(home / "records") as log:
        image = log.images.keep_png(b"picture")
        while log.head().sequence < size:
            with log.writing(SHIFT) as writer:
                for _ in range(max(1, size // 5000)):
                    _add_consignment(writer, chance, image, findings)


def _add_consignment(writer: Writer, chance: random.Random, image: str, findings: list[Finding]) -> None:
    number, declaration = writer.head.sequence, Declaration(tuple(chance.sample(NAMES, 2)), ("BR",))
    consignment = writer.add(Consignment(f"BL-{number:07}", f"MSKU {chance.randrange(10**7):07}", declaration)).sequence
    for board in range(BOARDS):
        specimen = writer.add(Specimen(), consignment).sequence
        capture = writer.add(Captured(image, 6.35, "usb", {"exposure": 156}, f"{specimen}.jpg"), specimen)
        writer.add(Judgement(chance.choice(findings), (capture.sequence,), declaration), specimen)
        if board == 0:
            writer.add(Decision("sample", seal=f"S{specimen:07}"), specimen)
    writer.add(Closing(), consignment)


def realistic_finding(chance: random.Random) -> Finding:
    shortlist = chance.sample(NAMES, 8)
    return finding(
        shortlist[0],
        chance.choices([Claim.CONSISTENT, Claim.INCONSISTENT], [30, 1])[0],
        candidates=tuple(Candidate(name, name, chance.random(), "G", "F", "hardwood", None) for name in shortlist[:5]),
        scores={name: {f"stage{n}": round(chance.gauss(0, 3), 4) for n in range(5)} for name in shortlist},
    )


def _quick_works(log: Log, inputs: Inputs) -> dict[str, Work]:
    consignment = log.consignments(limit=1)[0].sequence
    return {
        "open the log": lambda: Log(log.folder).close(),
        "save specimen, capture and finding": partial(add_board, log),
        "open consignment and its boards": lambda: (log.open_consignment(), log.cases_of(consignment)),
        "look up a dropped file": partial(log.captured_from, "never seen"),
        "list 50": log.cases,
        "list 50 mismatches": partial(log.cases, Query(claim=Claim.INCONSISTENT)),
        "search for a common word": partial(log.cases, Query(text="dalbergia")),
        "search for the oldest seal": partial(log.cases, Query(text="S0000002")),
        "bundle a consignment": lambda: export_records(log, Query(consignment=consignment), inputs.scratch() / "a.zip"),
    }
