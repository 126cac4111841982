import pytest

from edge_app.config import station_home
from edge_app.errors import BankError
from edge_app.installed.store import BankStore
from tests.bank.making import hollow_bank, read_all


def test_kept_banks_come_back_by_hash_and_share_their_parts():
    store = BankStore(station_home())
    banks = [hollow_bank("first", [b"oak", b"ash"]), hollow_bank("second", [b"oak", b"elm"])]
    for bank in banks:
        store.keep(bank)
    assert [read_all(store.get(bank.hash)) for bank in banks] == list(map(read_all, banks))
    assert len(list((store.folder / "parts").iterdir())) == 4
    assert store.complete(banks[0].hash[:8].upper()) == banks[0].hash


def test_keeping_a_bank_again_reads_none_of_it(monkeypatch):
    bank = hollow_bank()
    BankStore(station_home()).keep(bank)
    monkeypatch.setattr(bank, "read", pytest.fail)
    monkeypatch.setattr(BankStore, "writing", pytest.fail)
    BankStore(station_home()).keep(bank)


@pytest.mark.parametrize("bank_hash", ["0" * 64, "../lock", ""])
def test_an_unknown_hash_is_a_bank_error(bank_hash):
    BankStore(station_home()).keep(hollow_bank())
    with pytest.raises(BankError, match="does not have"):
        BankStore(station_home()).get(bank_hash)


def test_a_manifest_swapped_on_disk_is_noticed():
    store, bank = BankStore(station_home()), hollow_bank()
    store.keep(bank)
    (store.folder / "manifests" / bank.hash).write_bytes(hollow_bank("other").manifest_bytes)
    with pytest.raises(BankError, match="damaged"):
        store.get(bank.hash)


def test_a_bank_with_an_unreadable_part_is_not_kept(monkeypatch):
    bank = hollow_bank()
    monkeypatch.setattr(bank, "_fetch", lambda part: b"rot")
    with pytest.raises(BankError, match="altered"):
        BankStore(station_home()).keep(bank)
    assert BankStore(station_home()).hashes() == []
