import cv2
import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from edge_app.bank.archive import write_bank
from edge_app.bank.bank import NewParts
from edge_app.bank.manifest import decode_manifest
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


def with_model(bank, **changes):
    return bank.derive(replace(bank.manifest, model=replace(bank.manifest.model, **changes)), {})


def test_a_fault_that_only_camera_sized_frames_meet_is_caught(practice_bank, monkeypatch):
    resize = cv2.resize

    def faulty(image, size, **options):
        large = options.get("interpolation") == cv2.INTER_LINEAR_EXACT and image.shape[1] > 1000
        return resize(image, size, **options | ({"interpolation": cv2.INTER_NEAREST} if large else {}))

    monkeypatch.setattr(cv2, "resize", faulty)
    with pytest.raises(BankError, match="gives other values here"):
        self_test(practice_bank)


@pytest.mark.parametrize(
    ("preparation", "cause"),
    [("cubic", "ask the laboratory to build it again"), ("later", "'later', that this version")],
)
def test_each_extractor_is_run_with_the_preparation_that_it_names(practice_bank, preparation, cause):
    *others, last = practice_bank.manifest.model.extractors
    with pytest.raises(BankError, match=cause):
        self_test(with_model(practice_bank, extractors=(*others, replace(last, preparation=preparation))))


def test_two_descriptors_of_one_name_are_refused(practice_bank):
    model = practice_bank.manifest.model
    with pytest.raises(BankError, match="two of the bank's extractors give a descriptor named 'upright_lpq'"):
        self_test(with_model(practice_bank, extractors=(*model.extractors, replace(model.extractors[0], side=200))))
    manifest = msgspec.json.decode(practice_bank.manifest_bytes)
    manifest["model"]["descriptors"][1]["name"] = "upright_lpq"
    with pytest.raises(BankError, match="two descriptors are named 'upright_lpq'"):
        decode_manifest(msgspec.json.encode(manifest))


def test_the_shortlist_and_the_pairs_are_the_banks_own(practice_bank):
    recogniser = self_test(with_model(practice_bank, shortlist=3, pair_shares=(1, 3), neighbours=4))
    scorer, vector = recogniser.scorer, recogniser.scorer.gallery.prototypes[0]
    scores = scorer.score(vector, scorer.shortlist(vector, np.ones(len(recogniser.labels), bool)))
    assert scores.owners.tolist() == [0, 0, 1, 1, 2, 2]
    prototype, nearest = scores.weights @ scores.log_odds[:, :2]
    assert scores.fused[0] == pytest.approx((prototype + 3 * nearest) / 4)
