"""Which bank judges, and when that changes."""

import pytest

from edge_app.bank.archive import practice_bank_path
from edge_app.cameras.state import CameraFault
from edge_app.config import station_home
from edge_app.errors import Refusal
from edge_app.imaging.load import encode_png
from edge_app.installed.sync.status import Cause
from edge_app.station.live import LiveStation
from tests.cameras.waiting import wait_for
from tests.station.making import OAK, PINE, altered, install, wood
from tests.sync.laboratory import with_other_answers


@pytest.fixture
def picture(tmp_path):
    path = tmp_path / "oak.png"
    path.write_bytes(encode_png(wood(OAK)))
    return str(path)


def test_it_starts_without_bank_or_camera_and_recovers(tmp_path, practice_bank):
    folder = tmp_path / "pictures"
    folder.mkdir()
    with LiveStation(station_home(), str(folder)) as station:
        wait_for(lambda: "no pictures" in str(station.status().problems[0]))
        assert "No bank is installed" in str(station.status().problems[1])
        assert station.taxa.complete("Dalbergia nig") == ["Dalbergia nigra"]
        with pytest.raises(Refusal, match="No bank"):
            station.capture()
        install(practice_bank)
        with pytest.raises(CameraFault):
            station.capture()
        (tmp_path / "oak.png").write_bytes(encode_png(wood(OAK)))
        (tmp_path / "oak.png").rename(folder / "oak.png")
        wait_for(lambda: station.status().ready)
        assert station.capture().saved
        assert station.status().bank.age_days == 0


def test_a_new_bank_takes_over_between_boards_and_never_within_one(station, practice_bank):
    first = station.capture()
    newer = install(altered(practice_bank, name="newer"))
    wait_for(lambda: station.status().bank.bank.hash == newer.hash)
    assert station.capture(another_spot=True).finding.bank == first.finding.bank == practice_bank.hash
    with pytest.raises(Refusal, match="another bank"):
        station.judge(wood(OAK, 1), "oak.png", specimen=first.specimen)
    newest = install(altered(practice_bank, name="newest"))
    assert station.capture().finding.bank == newest.hash


def test_a_bank_that_will_not_load_leaves_the_last_one_working(station, home, practice_bank):
    (home / "banks").mkdir()
    (home / "banks/state.json").write_text("{")
    assert station.capture().finding.bank == practice_bank.hash
    station.refresh()
    assert "state.json is damaged" in str(station.status().bank_problem)


def test_a_bank_that_no_longer_computes_as_it_did_judges_nothing(picture, practice_bank):
    install(with_other_answers(altered(practice_bank, simulated=False)))
    with LiveStation(station_home(), picture) as station, pytest.raises(Refusal, match="fails its self-test"):
        station.capture()


def test_the_practice_bank_is_refused_with_a_real_camera():
    station = LiveStation(station_home(), "usb", practice_bank_path())
    with pytest.raises(Refusal, match="real camera"):
        station.capture()
    with pytest.raises(Refusal, match="real camera"):
        station.check(OAK)
    assert not station.status().bank_fits
    station.close()


def test_a_real_bank_is_refused_with_the_simulated_camera(station, practice_bank):
    install(altered(practice_bank, simulated=False))
    with pytest.raises(Refusal, match="simulated pictures"):
        station.capture()


def test_practice_does_not_clear_a_real_failed_check(picture, practice_bank):
    install(altered(practice_bank, simulated=False))
    with LiveStation(station_home(), picture) as real:
        assert not real.check(PINE).passed
    with LiveStation(station_home(), picture, practice_bank_path()) as practice:
        assert practice.check(OAK).passed
    with LiveStation(station_home(), picture) as real:
        assert not real.status().setup_trusted


def test_a_failed_sync_gives_its_cause_and_stops_nothing(station):
    assert station.sync().cause is Cause.SETTINGS
    assert station.capture().saved
