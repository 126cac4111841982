import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app import limits
from edge_app.bank.archive import open_bank, write_bank
from edge_app.errors import BankError
from tests.bank.making import hollow_bank, members, read_all, write_zip

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
BANK = hollow_bank()
PART = f"parts/{BANK.manifest.species[0].vectors.sha256}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("archives")


@settings(seeded, max_examples=25)
@given(st.text(), st.lists(st.binary(), min_size=2, max_size=4))
def test_a_bank_comes_back_whole_and_is_written_the_same_again(folder, name, contents):
    bank = hollow_bank(name, contents)
    write_bank(bank, folder / "first")
    opened = open_bank(folder / "first")
    assert (opened.hash, read_all(opened)) == (bank.hash, read_all(bank))
    write_bank(opened, folder / "second")
    assert (folder / "second").read_bytes() == (folder / "first").read_bytes()


@seeded
@given(st.data(), st.sampled_from([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]))
def test_a_damaged_file_gives_the_same_bank_or_a_bank_error(folder, data, compression):
    content = bytearray(write_zip(folder / "damaged", members(BANK), compression).read_bytes())
    for _ in range(data.draw(st.integers(1, 4))):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    (folder / "damaged").write_bytes(content)
    try:
        opened = open_bank(folder / "damaged")
        found = opened.hash, read_all(opened)
    except BankError:
        return
    assert found == (BANK.hash, read_all(BANK))


@settings(seeded, max_examples=40)
@given(st.floats(0, 0.999))
def test_a_file_cut_short_is_a_bank_error(folder, share):
    content = write_zip(folder / "cut", members(BANK)).read_bytes()
    (folder / "cut").write_bytes(content[: int(share * len(content))])
    with pytest.raises(BankError, match="cut short"):
        open_bank(folder / "cut")


def test_a_bank_zipped_again_with_compression_is_the_same_bank(tmp_path):
    assert read_all(open_bank(write_zip(tmp_path / "bank", members(BANK)))) == read_all(BANK)


@pytest.mark.parametrize("name", ["../escaped", "parts/../../escaped", "/escaped", "..\\escaped"])
def test_an_escaping_path_is_refused(tmp_path, name):
    with pytest.raises(BankError, match="no part of the bank"):
        open_bank(write_zip(tmp_path / "bank", members(BANK) | {name: b"x"}))


def test_a_part_that_unpacks_to_more_than_the_manifest_says_is_refused(tmp_path):
    with pytest.raises(BankError, match="unpacks to more"):
        read_all(open_bank(write_zip(tmp_path / "bank", members(BANK) | {PART: bytes(1_000_000)})))


def test_a_huge_manifest_is_refused(tmp_path):
    with pytest.raises(BankError, match="unpacks to more"):
        open_bank(write_zip(tmp_path / "bank", {"manifest.json": bytes(limits.MANIFEST_BYTES + 1)}))


def test_an_altered_part_is_refused(tmp_path):
    with pytest.raises(BankError, match="altered"):
        read_all(open_bank(write_zip(tmp_path / "bank", members(BANK) | {PART: b"elm"})))


def test_a_missing_part_is_named(tmp_path):
    files = members(BANK)
    del files[PART]
    with pytest.raises(BankError, match=f"lacks {PART}"):
        read_all(open_bank(write_zip(tmp_path / "bank", files)))


@pytest.mark.parametrize("name", ["absent.bank", "."])
def test_what_is_not_a_file_is_a_bank_error(tmp_path, name):
    with pytest.raises(BankError, match="cannot open the bank"):
        open_bank(tmp_path / name)


def test_an_open_bank_can_be_read_by_threads_and_written_over_itself(tmp_path):
    write_bank(BANK, tmp_path / "bank")
    opened = open_bank(tmp_path / "bank")
    write_bank(opened, tmp_path / "bank")
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(read_all, [opened] * 20)) == [read_all(BANK)] * 20
