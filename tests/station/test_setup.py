"""The scale, collected references and the status's warnings."""

from contextlib import closing

import pytest

from edge_app import simulation
from edge_app.config import load_settings, set_setting, station_home
from edge_app.datasets import read_dataset
from edge_app.errors import Refusal
from edge_app.imaging.load import encode_png
from edge_app.station import status as status
from edge_app.station.collection import place_for
from edge_app.station.live import LiveStation
from tests.station.making import OAK


def test_a_calibration_is_stored_and_reaches_a_running_service(tmp_path):
    (tmp_path / "ruler.png").write_bytes(encode_png(simulation.draw_ruler(6.0)))
    set_setting(station_home(), "camera.source", tmp_path / "ruler.png")
    with LiveStation(station_home(), yields=True) as service, LiveStation(station_home()) as console:
        width = console.measure_scale()
        console.set_scale(width)
        service.refresh()
        assert (
            service.status().field_width_mm
            == load_settings(station_home()).camera.field_width_mm
            == pytest.approx(6, rel=0.02)
        )


@pytest.mark.parametrize("device", ["Dino-Lite", "usb:Dino-Lite"])
def test_the_device_may_be_written_as_the_list_of_cameras_gives_it(device):
    set_setting(station_home(), "camera.device", device)
    with closing(LiveStation(station_home())) as station:
        assert station.status().camera_name == "usb:Dino-Lite"


def test_practice_neither_uses_nor_changes_the_real_scale(station):
    set_setting(station_home(), "camera.field_width_mm", 9.0)
    with pytest.raises(Refusal, match="No ruler"):
        station.measure_scale()
    station.driver.place_ruler()
    station.set_scale(station.measure_scale())
    assert station.status().field_width_mm == pytest.approx(simulation.FIELD_WIDTH_MM, rel=0.02)
    assert load_settings(station_home()).camera.field_width_mm == 9.0


def test_collected_references_read_as_a_data_set(station):
    station.collect(OAK, "2026/17")
    station.driver.move()
    assert station.collect(f" {OAK} ", "2026/17").pictures == 2
    collected = station.collect(OAK, "../../..")
    dataset = read_dataset(collected.dataset)
    assert (collected.specimens, dataset.simulated, dataset.notes) == (2, True, ())
    assert dataset.field_width_mm == simulation.FIELD_WIDTH_MM
    assert [reference.label for reference in dataset.references] == [OAK] * 3
    assert len({reference.specimen for reference in dataset.references}) == 2


def test_another_scale_starts_another_data_set(station):
    first = station.collect(OAK, "1").dataset
    station.set_scale(8.0)
    second = station.collect(OAK, "2").dataset
    assert [read_dataset(each).field_width_mm for each in (first, second)] == [simulation.FIELD_WIDTH_MM, 8.0]


@pytest.mark.parametrize("label", ["", " ", "..", "../x", "/etc", "a\\b", ".hidden", "a\0", "x" * 300, "dataset.toml"])
def test_a_label_that_cannot_be_a_folder_is_refused(label):
    with pytest.raises(Refusal):
        place_for(label, "1")


def test_specimen_numbers_stay_apart_and_inside_the_folder():
    places = {place_for(OAK, number) for number in ("1/2", "1%2F2", "1-2", "..", ".", "/1", "C:\\1")}
    assert len(places) == 7
    assert all(len(place.parts) == 2 and not place.name.startswith(".") for place in places)


def test_a_hot_station_says_so(station, tmp_path, monkeypatch):
    (tmp_path / "temp").write_text("84500\n")
    monkeypatch.setattr(status, "THERMOMETER", tmp_path / "temp")
    station.refresh()
    assert station.status().temperature_celsius == 84.5
    assert any("hot" in str(problem) for problem in station.status().problems)


def test_a_real_camera_without_a_backup_is_warned_of(tmp_path):
    for folder in (None, tmp_path):
        set_setting(station_home(), "backup.folder", folder)
        with closing(LiveStation(station_home(), "usb")) as station:
            assert any("no backup" in str(problem) for problem in station.status().problems) == (folder is None)
