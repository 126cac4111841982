"""How `ce589d1.tar.xz` was made. It runs only on that commit, and its result is never made again.

All of its wood is simulated, and its private keys sign nothing else.

    classic.bank, field.bank   five species; the field bank is on the seeded test network
    queries/, findings.json    pictures of other trees, and what `identify --json` made of them with each bank
    repository/, signing-keys/ the classic bank as release 1 of stable, and the field bank as release 2
    home/                      a station that restored a backup, synced both releases, enrolled a species and archived
    backup/, archive/          that station's drives
    bundle.zip, station.pem    its whole log, and its public key
    records.csv                its log as a spreadsheet

Usage, from a checkout of ce589d1: python make_ce589d1.py /srv/endgrain ce589d1.tar.xz
"""

import json
import os
import shutil
import sys
import tarfile
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from edge_app import simulation
from edge_app.bank.installed import InstalledBanks
from edge_app.cli.main import main as station_main
from edge_app.config import set_setting
from edge_app.recognition.finding import Declaration
from edge_app.records.backup import archive
from edge_app.records.entries import Consignment, Decision
from edge_app.simulation import draw
from edge_app.station import Refusal, Station
from tests.cli.running import run
from tests.lab.banks.laboratory import lab
from tests.lab.banks.seeded_network import seeded_weights

SPECIES = OAK, PINE, MAPLE, CEDAR, BEECH = (
    *("Quercus alba", "Pinus sylvestris", "Acer saccharum", "Cedrela odorata", "Fagus sylvatica"),
)
TEAK, BALSA = "Tectona grandis", "Ochroma pyramidale"


def endgrain(*arguments):
    return run(station_main, *arguments)


def wood(species, tree=1000, spot=0, size=(320, 240)):
    return cv2.resize(draw(species, tree, spot), size, interpolation=cv2.INTER_AREA)


def make_banks():
    simulation.write_sample(Path("woods"), SPECIES, trees=3, spots=2)
    narrow = patch("export.whiten.DIMENSIONS", 16)  # In place of 128, to keep the files small.
    with narrow, patch("export.weights.load_weights", lambda _folder: seeded_weights()):
        for pool in ("classic", "field"):
            lab("build", "woods", "-o", f"{pool}.bank", "--pool", pool, "--name", pool, "--jobs", 1, "--cache", "cache")


def make_findings():
    """The sizes take each of the ways in which a picture is brought to a working resolution."""
    Path("queries").mkdir()
    asked = [(OAK, OAK, 640), (PINE, OAK, 320), (CEDAR, CEDAR, 1280), (MAPLE, "", 4000), (BALSA, BEECH, 400)]
    rows = ["path,declared"]
    for number, (species, declared, width) in enumerate(asked):
        picture = cv2.resize(simulation.draw(species, 1001, 0), (width, width * 3 // 4), interpolation=cv2.INTER_CUBIC)
        cv2.imwrite(f"queries/{number}.jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 40 if width > 2000 else 90])
        rows.append(f"{number}.jpg,{declared}")
    Path("queries/batch.csv").write_text("\n".join(rows) + "\n")
    batch = ("identify", "--batch", "queries/batch.csv", "--json", "--no-log")
    findings = {pool: endgrain(*batch, "--bank", f"{pool}.bank").objects() for pool in ("classic", "field")}
    Path("findings.json").write_text(json.dumps(findings, indent=1))


def use_home(name):
    os.environ["ENDGRAIN_HOME"] = str(Path(name).absolute())
    set_setting("station.name", "Santos 1")
    set_setting("camera.source", "simulated")
    endgrain("sync", "repository", "--trust", "repository/metadata/1.root.json")


def check(station, species, block):
    station.driver.place(species)
    while True:
        try:
            return station.check(block)
        except Refusal:
            station.driver.move()


def first_station():
    use_home("first")
    with Station() as station:
        station.start_shift("Officer 17", "Gate 4")
        papers = Consignment("BL-1", "MSKU 123456-7", Declaration((OAK,), ("United States",), "sawn wood"), "P-1")
        consignment = station.open_consignment(papers).sequence
        board = station.judge(wood(OAK), "oak.png").specimen
        station.judge(wood(OAK, spot=1), "oak-2.png", specimen=board)
        station.decide(board, Decision("release"))
        board = station.judge(wood(PINE), "pine.png").specimen
        decision = station.decide(board, Decision("sample", "sent on", "0041")).sequence
        station.correct(decision, "The seal was misread.", Decision("sample", "sent on", "0042"))
        station.correct(consignment, "A second timber.", Consignment("BL-1", declaration=Declaration((OAK, "ipê"))))
        station.judge(np.full((240, 320, 3), 128, np.uint8), "blank.png")
        station.close_consignment("Held.")
    Path("first-drive").mkdir()
    endgrain("log", "backup", "first-drive", "--same-disk")


def second_station():
    use_home("home")
    endgrain("log", "restore", "first-drive")
    set_setting("station.language", "pt")
    set_setting("camera.automatic", True)
    set_setting("gpio.button", 17)
    for folder in ("archive", "backup"):
        Path(folder).mkdir()
    endgrain("log", "backup", "backup", "--same-disk")
    with Station() as station:
        archive(station.log, InstalledBanks(), Path("archive"))
        simulation.write_sample(Path("teak"), [TEAK], trees=2, spots=2)
        endgrain("enrol", "teak", "--by", "Laboratory 2")
        station.start_shift("Officer 23", "Gate 4")
        station.judge(wood(TEAK, size=(400, 300)), "teak.png", declaration=Declaration((TEAK,)), field_width_mm=4.0)
        lab("repo", "publish", "repository", "field.bank", "--keys", "signing-keys", "--days", 1000, "--allow-worse")
        endgrain("sync")
        station.refresh()
        with patch("edge_app.simulation.draw", wood):
            assert not check(station, PINE, OAK).passed
        station.open_consignment(Consignment("BL-2", declaration=Declaration((CEDAR,), ("Peru",), "logs")))
        station.judge(wood(CEDAR), "cedar.png")
    with Station(bank=Path("classic.bank")) as station:
        assert check(station, PINE, PINE).passed
    with patch("edge_app.simulation.draw", wood), Station() as station:
        station.driver.place(MAPLE)
        station.capture()
    endgrain("identify", "queries/1.jpg", "--declared", PINE, "--bank", "classic.bank")
    endgrain("log", "backup", "backup", "--same-disk")
    endgrain("log", "export", "bundle.zip")
    endgrain("log", "export", "records.csv")
    endgrain("log", "key", "station.pem")


def main(folder, output):
    folder.mkdir(parents=True)
    os.chdir(folder)
    make_banks()
    make_findings()
    lab("repo", "init", "repository", "--keys", "signing-keys", "--days", 1000)
    lab("repo", "publish", "repository", "classic.bank", "--keys", "signing-keys", "--days", 1000)
    first_station()
    second_station()
    for scratch in ("woods", "teak", "cache", "first", "first-drive"):
        shutil.rmtree(scratch)
    with tarfile.open(output, "w:xz", preset=9) as packed:
        for entry in sorted(Path().iterdir()):
            packed.add(entry)


if __name__ == "__main__":
    main(*(Path(argument).absolute() for argument in sys.argv[1:]))
