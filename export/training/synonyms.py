"""Merging synonyms. A wood filed under two names would be its own rival, and a bank could never be sure of it."""

import re
from collections import Counter
from dataclasses import replace as changed

from msgspec.structs import replace

from edge_app.datasets import Dataset, with_one_id_a_specimen
from edge_app.taxonomy import Kind, Taxonomy

_OF_AN_AUTHOR = re.compile(r"\(?[A-Z]\D+|&|ex|et")


def with_one_class_a_species(dataset: Dataset) -> Dataset:
    """Give synonyms their commonest label. Labels that say more, such as a variety, stay apart and are noted."""
    describe = Taxonomy.shipped().merged(dataset.tables).describe
    by_name: dict[str, list[str]] = {}
    for label, _ in Counter(reference.label for reference in dataset.references).most_common():
        by_name.setdefault(describe(label).name, []).append(label)

    merged: dict[str, str] = {}
    notes = list(dataset.notes)
    for name, labels in by_name.items():
        plain = [label for label in labels if describe(label).kind is Kind.SPECIES and _is_only_a_name(label)]
        for label in plain[1:]:
            merged[label] = plain[0]
            notes = [note for note in notes if f"'{label}'" not in note or "kept apart" not in note]
            notes.append(f"merged '{label}' into '{plain[0]}': both are names of {name}")
        if len(rivals := [f"'{label}'" for label in labels if label not in merged]) > 1:
            notes.append(f"{' and '.join(rivals)} stand for {name} and will compete: if they are one wood, rename them")

    references = [changed(each, label=merged.get(each.label, each.label)) for each in dataset.references]
    references = with_one_id_a_specimen(references, notes)
    references.sort(key=lambda reference: (reference.label, reference.path))
    return replace(dataset, references=tuple(references), notes=tuple(notes))


def _is_only_a_name(label: str) -> bool:
    return all(map(_OF_AN_AUTHOR.fullmatch, label.replace("_", " ").split()[2:]))
