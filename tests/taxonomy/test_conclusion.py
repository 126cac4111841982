from types import SimpleNamespace

from edge_app.recognition.conclusion import conclude
from edge_app.taxonomy import BankTaxa, Taxonomy
from edge_app.taxonomy.declared import Declaration
from tests.recognition.test_posterior import posterior

BANK = BankTaxa(Taxonomy.shipped(), ("Ulmus americana", "Ulmus rubra", "Ulmus glabra"))
SPECIES = [SimpleNamespace(label=label, specimens=5, local=False) for label in BANK.labels]


def said(scores, name, **evidence):
    finding = conclude(BANK, SPECIES, posterior(scores, **evidence), BANK.resolve(Declaration((name,))))
    return finding.claim, [str(message) for message in (finding.reason, *finding.notes)]


def test_gaps_no_longer_matter_once_the_declaration_is_borne_out():
    assert said([9, -9, -9], "Ulmus") == (
        "consistent",
        ["The wood matches Ulmus americana, which agrees with the declaration."],
    )


def test_a_sure_genus_is_not_given_as_the_reason_against_one_of_its_species():
    assert said([9, 9, -9], "Ulmus glabra") == (
        "inconsistent",
        [
            "The wood matches other timbers in the bank, not the declared one.",
            "The wood is Ulmus, but the species is uncertain.",
        ],
    )


def test_the_reason_for_referring_a_strange_picture_says_what_to_check():
    assert "check the camera" in said([9, -9, -9], "Ulmus glabra", ood_score=9)[1][0]
