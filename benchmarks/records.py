"""Saving, listing, searching, exporting and verifying, in a day's log and in one of 500,000 records.

    python -m benchmarks.records [FOLDER]

The large log takes some minutes to write, so it is kept in FOLDER, if one is given, for the next run.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np

from edge_app.recognition.finding import Candidate, Claim, Declaration, Finding
from edge_app.records.cases import Query
from edge_app.records.entries import Captured, Closing, Consignment, Decision, Judgement, Specimen
from edge_app.records.exporting import export_records
from edge_app.records.log import Log
from edge_app.records.verify import verify_log
from tests.records.making import SHIFT, add_board, finding

SIZES = (500, 500_000)
BOARDS = 10
NAMES = [f"{genus} species{number}" for genus in ("Cedrela", "Dalbergia", "Quercus", "Khaya") for number in range(28)]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch)
        columns = []
        for size in SIZES:
            with Log(folder / str(size)) as log:
                fill(log, size)
                columns.append({name: timed(*work) for name, work in workloads(log, Path(scratch)).items()})
    print(f"{'ms, CPU / wall clock':44}" + "".join(f"{f'{size:,} records':>24}" for size in SIZES))
    for name in columns[0]:
        print(f"{name:44}" + "".join("{:>12.1f} /{:>10.1f}".format(*column[name]) for column in columns))


def fill(log: Log, size: int) -> None:
    """Findings of a realistic size. All share one tiny image, so verifying and exporting time the entries alone."""
    chance, image = random.Random(0), log.images.keep_png(b"picture")
    findings = [realistic_finding(chance) for _ in range(200)]
    while log.head().sequence < size:
        with log.writing(SHIFT) as writer:
            for _ in range(max(1, size // 5000)):
                number, declaration = writer.head.sequence, Declaration(tuple(chance.sample(NAMES, 2)), ("BR",))
                papers = Consignment(f"BL-{number:07}", f"MSKU {chance.randrange(10**7):07}", declaration)
                consignment = writer.add(papers).sequence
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


def workloads(log: Log, scratch: Path) -> dict[str, tuple[Callable[[], object], int]]:
    frame = np.random.default_rng(0).normal(128, 12, (768, 1024, 3)).astype(np.uint8)
    consignment = log.consignments(limit=1)[0].sequence

    def export(name: str, query: Query) -> None:
        export_records(log, query, scratch / name)
        (scratch / name).unlink()

    return {
        "open the log": (lambda: Log(log.folder).close(), 9),
        "keep a 1024×768 picture": (lambda: log.images.keep(frame), 9),
        "save specimen, capture and finding": (lambda: add_board(log), 9),
        "open consignment and its boards": (lambda: (log.open_consignment(), log.cases_of(consignment)), 9),
        "look up a dropped file": (lambda: log.captured_from("never seen"), 9),
        "list 50": (log.cases, 9),
        "list 50 mismatches": (lambda: log.cases(Query(claim=Claim.INCONSISTENT)), 9),
        "search, common word": (lambda: log.cases(Query(text="dalbergia")), 9),
        "search, the oldest seal (reads every row)": (lambda: log.cases(Query(text="S0000002")), 5),
        "bundle one consignment": (lambda: export("one.zip", Query(consignment=consignment)), 5),
        "export all as JSON Lines": (lambda: export("all.jsonl", Query()), 1),
        "export all as CSV": (lambda: export("all.csv", Query()), 1),
        "verify all": (lambda: verify_log(log), 1),
    }


def timed(work: Callable[[], object], repeats: int) -> tuple[float, float]:
    processor, wall = [], []
    for _ in range(repeats):
        started = time.process_time(), time.perf_counter()
        work()
        processor.append(time.process_time() - started[0])
        wall.append(time.perf_counter() - started[1])
    return 1000 * median(processor), 1000 * median(wall)


if __name__ == "__main__":
    main()
