import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from edge_app.bank.archive import write_bank
from edge_app.bank.bank import NewParts
from edge_app.bank.parts import decode_array, encode_array
from edge_app.errors import BankError
from edge_app.recognition.selftest import self_test
from tests.cli.running import identify


def with_first_descriptor(bank, parts, **changes):
    first, *others = bank.manifest.model.descriptors
    model = replace(bank.manifest.model, descriptors=(replace(first, **changes), *others))
    return bank.derive(replace(bank.manifest, model=model), parts)


def test_the_practice_bank_passes(practice_bank):
    self_test(practice_bank)


def test_a_descriptor_that_gives_other_values_is_named(practice_bank, tmp_path):
    first, parts = practice_bank.manifest.model.descriptors[0], NewParts()
    turned = parts.add(encode_array(-decode_array(practice_bank.read(first.lda))))
    changed = with_first_descriptor(practice_bank, parts, lda=turned)
    with pytest.raises(BankError, match=f"descriptor {first.name} gives other values"):
        self_test(changed)
    write_bank(changed, tmp_path / "changed.bank")
    assert "fails its self-test" in identify("any.jpg", "--bank", tmp_path / "changed.bank", status=1).err


def test_a_matcher_that_gives_other_scores_is_named(practice_bank):
    manifest, parts = practice_bank.manifest, NewParts()
    answers = msgspec.json.decode(practice_bank.read(manifest.known_answers))
    answers["log_odds"][1][0] += 0.1
    bank = practice_bank.derive(replace(manifest, known_answers=parts.add(msgspec.json.encode(answers))), parts)
    with pytest.raises(BankError, match=f"matcher of {manifest.model.descriptors[1].name} gives other scores"):
        self_test(bank)


def test_references_that_are_not_numbers_fail(practice_bank):
    (first, *others), parts = practice_bank.manifest.species, NewParts()
    table = decode_array(practice_bank.read(first.vectors)).copy()
    table["reference"][0, 0] = np.nan
    species = (replace(first, vectors=parts.add(encode_array(table))), *others)
    with pytest.raises(BankError, match="not numbers"):
        self_test(practice_bank.derive(replace(practice_bank.manifest, species=species), parts))


@pytest.mark.parametrize("piece", ["lda", "matcher"])
def test_a_part_of_the_wrong_kind_is_a_bank_error(practice_bank, piece):
    with pytest.raises(BankError):
        self_test(with_first_descriptor(practice_bank, {}, **{piece: practice_bank.manifest.calibration}))


def test_a_bank_without_known_answers_fails(practice_bank):
    with pytest.raises(BankError, match="no known answers"):
        self_test(practice_bank.derive(replace(practice_bank.manifest, known_answers=None), {}))
