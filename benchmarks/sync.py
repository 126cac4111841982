"""Sync over HTTP on loopback, beside downloading the whole bank file."""

import urllib.request
from collections.abc import Iterator
from functools import partial

from benchmarks.inputs import USUAL_SPECIES, Inputs
from benchmarks.report import Row
from benchmarks.timing import once
from edge_app.bank.archive import open_bank
from edge_app.datasets import read_dataset
from tests.enrolment.enrolling import add_references
from tests.sync.laboratory import Laboratory, reply


def sync(inputs: Inputs) -> Iterator[Row]:
    """Publishing and syncing over loopback. CPU time includes the server's; bytes are those of the replies' bodies."""
    for species in (None, USUAL_SPECIES):
        with Laboratory(inputs.scratch()).create().serving() as lab:
            yield from _releases(inputs, species, lab)


def _releases(inputs: Inputs, species: int | None, lab: Laboratory) -> Iterator[Row]:
    bank, whole, home = open_bank(inputs.bank(species)), inputs.bank(species).read_bytes(), inputs.scratch()
    size = inputs.describe(species)

    def synced(work: str) -> Row:
        timing = once(fetch)
        files = [lab.folder / path[1:] for path in lab.requests]
        fetched = sum(file.stat().st_size for file in files if file.exists())
        traffic = f"{len(files)} requests, {fetched / 1000:,.0f} kB, {fetched / len(whole):.2%} of the file"
        return Row(f"{size}: {work}", timing, traffic)

    def fetch() -> None:
        if (status := lab.sync(home)).cause:
            raise RuntimeError(str(status.message))

    lab.be_trusted(home)
    lab.faults["whole.bank"] = lambda handler: reply(handler, whole)
    yield Row(f"{size}: whole file, unverified", once(lambda: urllib.request.urlopen(f"{lab.url}/whole.bank").read()))
    yield Row(f"{size}: publish", once(partial(lab.publish, bank)))
    yield synced("first sync")
    yield synced("nothing new")
    lab.refresh()
    yield synced("after a refresh")
    lab.publish(add_references(bank, read_dataset(inputs.new_species(1)).references, local=False), allow_worse=True)
    yield synced("one more species")
