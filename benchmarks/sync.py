"""Sync over HTTP on loopback, beside downloading the whole bank file, and enrolment at the station.

    python -m benchmarks.sync [BANK NEXT_BANK]

With no files, the practice bank is padded to 100 species with copies of its own, and one simulated species is added.
Bytes are those of the replies' bodies. CPU time includes the server's.
"""

import os
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from edge_app.bank import local
from edge_app.bank.archive import open_bank, write_bank
from edge_app.bank.bank import Bank, NewParts
from edge_app.bank.datasets import read_dataset
from edge_app.bank.enrolment import add_references
from edge_app.bank.practice import practice_bank_path
from edge_app.bank.references import read_rows, write_species
from edge_app.recognition.whitening import Whitening
from edge_app.simulation import STRANGERS, write_sample
from tests.sync.laboratory import Laboratory, reply


def padded(bank: Bank, count: int) -> Bank:
    """Copies of the bank's classes, each with parts of its own and of the same size."""
    parts, width, species = NewParts(), Whitening.of(bank).width, list(bank.manifest.species)
    for number in range(len(species), count):
        source = species[number % len(bank.manifest.species)]
        rows = [row._replace(image=f"{number:03}{row.image[3:]}") for row in read_rows(bank, source, width)]
        pictures = {
            row.image: bank.read(part) + row.image.encode() for row, part in zip(rows, source.pictures, strict=False)
        }
        species.append(write_species(f"Copy {number}", rows, pictures, parts, enrolled=True, local=False))
    return bank.derive(replace(bank.manifest, species=tuple(species)), parts)


def timed(name: str, work: Callable[[], object], detail: Callable[[], str] = str) -> None:
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    print(f"{name:<28}{time.process_time() - cpu:8.2f}{time.perf_counter() - wall:8.2f}{detail()}")


def main() -> None:
    os.environ["no_proxy"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as scratch, Laboratory(folder := Path(scratch)).create().serving() as lab:
        home = folder / "station"
        if sys.argv[1:]:
            bank, following = (open_bank(Path(name)) for name in sys.argv[1:])
        else:
            write_sample(folder / "added", STRANGERS[:1])
            bank = padded(open_bank(practice_bank_path()), 100)
            following = add_references(bank, read_dataset(folder / "added").references, local=False)
        write_bank(bank, folder / "whole.bank")
        whole = (folder / "whole.bank").read_bytes()
        lab.be_trusted(home)

        def sync() -> None:
            if (status := lab.sync(home)).cause:
                raise SystemExit(str(status.message))

        def traffic() -> str:
            files = [lab.folder / path[1:] for path in lab.requests]
            size = sum(file.stat().st_size for file in files if file.exists())
            return f"{len(files):10}{size:12,}{size / len(whole):9.2%}"

        print(f"{len(bank.manifest.species)} species, {len(bank.manifest.parts())} parts, {len(whole):,} bytes")
        print(f"{'':<28}{'CPU s':>8}{'wall s':>8}{'requests':>10}{'bytes':>12}{'of bank':>9}")
        lab.faults["whole.bank"] = lambda handler: reply(handler, whole)
        timed("whole file, unverified", lambda: urllib.request.urlopen(f"{lab.url}/whole.bank").read())
        timed("publish", lambda: lab.publish(bank))
        timed("sync, cold", sync, traffic)
        timed("sync, unchanged", sync, traffic)
        lab.refresh()
        timed("sync, after a refresh", sync, traffic)
        lab.publish(following, allow_worse=True)
        timed("sync, next release", sync, traffic)
        if bank.manifest.simulated:
            write_sample(folder / "enrolled", STRANGERS[1:2])
            references = read_dataset(folder / "enrolled").references
            timed(f"enrol {len(references)} images", lambda: local.enrol(references, "benchmark", home))


if __name__ == "__main__":
    main()
