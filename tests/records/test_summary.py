import pytest

from edge_app.presentation.summary import summarise
from edge_app.recognition.finding import Claim, Outcome
from edge_app.taxonomy.declared import Declaration
from tests.records.making import add_board, add_consignment, finding

NAMES = ("cedrela odorata L.", "Quercus spp.", "Tectona grandis")


def summary_of(log, consignment, names=NAMES):
    return summarise(log.cases_of(consignment), Declaration(names))


def test_a_summary_sets_mismatches_beside_chance(log):
    consignment = add_consignment(log, names=NAMES)
    for found in (
        finding(),
        finding("Quercus robur"),
        finding("Quercus rubra"),
        finding("Tectona grandis", Claim.INCONCLUSIVE),
        finding("Dalbergia nigra", Claim.INCONSISTENT),
        finding(claim=None, outcome=Outcome.RETAKE, candidates=()),
    ):
        add_board(log, consignment, found)
    summary = summary_of(log, consignment)
    assert (summary.boards, summary.unusable, summary.mismatches, summary.cautions) == (5, 1, 1, ())
    assert (summary.seen, summary.unseen) == ({"cedrela odorata L.": 1, "Quercus spp.": 2}, ("Tectona grandis",))
    assert summary.expected_mismatches == pytest.approx(5 * 0.02)


def test_an_unmeasured_bank_gives_no_expected_number(log):
    consignment = add_consignment(log, names=NAMES)
    add_board(log, consignment)
    add_board(log, consignment, honest_accused=None)
    assert summary_of(log, consignment).expected_mismatches is None


def test_boards_judged_against_other_papers_or_by_a_practice_bank_say_so(log):
    consignment = add_consignment(log)
    add_board(log, consignment, finding(simulated=True))
    summary = summary_of(log, consignment, ("Tectona grandis",))
    assert summary.unseen == ("Tectona grandis",)
    assert [str(caution).split()[0] for caution in summary.cautions] == ["Simulated", "Some"]
