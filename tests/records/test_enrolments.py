"""A station that has synced and enrolled: what its records say of the bank, and what survives its card."""

import shutil

import pytest

from edge_app.config import set_setting, station_home
from edge_app.installed.banks import InstalledBanks
from edge_app.records.backup import back_up, restore
from edge_app.records.copies import Copy
from edge_app.simulation import STRANGERS, write_sample
from edge_app.station.live import LiveStation
from tests.enrolment.enrolling import enrol
from tests.station.making import OAK, wood
from tests.sync.laboratory import Laboratory


@pytest.fixture(scope="module")
def used(tmp_path_factory, practice_bank):
    folder = tmp_path_factory.mktemp("used")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ENDGRAIN_HOME", str(folder / "home"))
        lab = Laboratory(folder).create()
        lab.publish(practice_bank)
        lab.be_trusted()
        set_setting(station_home(), "sync.source", lab.folder)
        write_sample(folder / "new", STRANGERS[:1], trees=1, spots=1)
        with LiveStation(station_home(), "simulated") as station:
            assert station.sync().cause is None
            assert station.status().bank.source.release
            enrol(folder / "new", by="Badge 412")
            judgement = station.judge(wood(OAK), "oak.png").record.entry
            (folder / "drive").mkdir()
            copied = back_up(station.log, InstalledBanks(station_home()), folder / "drive")
            assert copied.problems == []
        return judgement, InstalledBanks(station_home()).state(), copied.folder


def test_a_finding_names_the_bank_as_the_laboratory_published_it(used, practice_bank):
    judgement, *_ = used
    assert judgement.published_bank == practice_bank.hash != judgement.finding.bank


def test_a_new_station_gets_the_enrolments_and_their_pictures_back(used, log):
    _, state, folder = used
    banks, copy = InstalledBanks(station_home()), Copy(folder)
    assert restore(log, banks, copy, {copy.index.key}).faults == []
    assert (banks.state().enrolments, banks.state().active) == (state.enrolments, state.active)
    assert banks.active().unsigned


def test_an_altered_list_is_refused_and_the_records_are_restored_all_the_same(used, log, drive):
    listed = shutil.copytree(used[2], drive / "copy") / "enrolments.json"
    listed.write_text(listed.read_text().replace(STRANGERS[0], OAK))
    copy = Copy(drive / "copy")
    [fault] = restore(log, InstalledBanks(station_home()), copy, {copy.index.key}).faults
    assert "altered" in fault
    assert log.cases() and not InstalledBanks(station_home()).state().enrolments
