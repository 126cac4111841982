from pathlib import Path

import pytest

from edge_app.datasets import Dataset, Reference
from export.training.synonyms import with_one_class_a_species


def joined(*labels):
    references = tuple(Reference(Path(f"{place}.jpg"), label, "aA"[place % 2]) for place, label in enumerate(labels))
    return with_one_class_a_species(Dataset(references=references))


@pytest.mark.parametrize("other", ["Tabebuia serratifolia", "Handroanthus_serratifolius (Vahl) S.Grose"])
def test_another_name_of_a_species_takes_the_label_most_used(other):
    usual = "Handroanthus serratifolius"
    dataset = joined(other, usual, usual)
    assert {(each.label, each.specimen) for each in dataset.references} == {(usual, "a")}
    assert dataset.notes == (
        f"merged '{other}' into '{usual}': both are names of {usual}",
        f"merged specimen 'A' of '{usual}' into 'a': one id written two ways",
    )


@pytest.mark.parametrize(
    "labels",
    [
        ("Pinus caribaea var. bahamensis", "Pinus caribaea var. hondurensis"),
        ("Eucalyptus clone A", "Eucalyptus clone B"),
        ("Quercus alba", "Quercus alba (sapwood)"),
        ("Cedrela", "Cedrela sp."),
    ],
)
def test_labels_that_may_be_meant_apart_are_only_noted(labels):
    dataset = joined(*labels)
    assert tuple(each.label for each in dataset.references) == labels
    assert "will compete" in dataset.notes[0]
