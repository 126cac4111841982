"""`endgrain-lab update`, through its command line."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from edge_app.bank.archive import open_bank, write_bank
from edge_app.datasets import Description, read_dataset
from edge_app.imaging.load import encode_png
from edge_app.recognition.loading import load_taxa
from edge_app.simulation import FIELD_WIDTH_MM, draw, write_sample
from edge_app.station.collection import collect
from export.repository.changes import HIGHER_IS_BETTER
from tests.enrolment.enrolling import add_references
from tests.lab.banks.laboratory import MAPLE, OAK, PINE, best_label, lab, rows_of

ASH = "Fraxinus americana"
OAK_0, OAK_1 = f"{OAK}/quercus-alba-00", f"{OAK}/quercus-alba-01"
LISTING = "taxon,appendix,date,source\nFraxinus,II,{},our list\n"


@pytest.fixture(scope="module")
def old(built):
    return open_bank(built[0])


@pytest.fixture(scope="module")
def ash_images(tmp_path_factory):
    write_sample(folder := tmp_path_factory.mktemp("ash"), [ASH], trees=3, spots=1)
    return folder


@pytest.fixture
def ash(ash_images, tmp_path):
    return shutil.copytree(ash_images, tmp_path / "ash")


@pytest.fixture
def update(bench, old, tmp_path):
    def command(*options, start=old, status=0):
        write_bank(start, tmp_path / "start.bank")
        (output := tmp_path / "new.bank").unlink(missing_ok=True)
        usual = ("-o", output, "--jobs", 1, "--cache", bench.cache)
        printed = lab("update", tmp_path / "start.bank", *usual, *options, status=status)
        assert output.exists() == (status == 0)
        return printed, None if status else open_bank(output)

    return command


def classes(bank):
    return {each.label: each for each in bank.manifest.species}


def test_a_new_species_leaves_every_other_part_alone(update, old, ash, tmp_path):
    printed, new = update("--add", ash)
    added = classes(new)[ASH]
    assert set(new.manifest.parts()) == {*old.manifest.parts(), added.vectors, *added.pictures}
    assert (added.specimens, added.enrolled, added.local) == (3, True, False)
    assert f"added: {ASH}" in printed.out
    assert (new.manifest.accuracy.cases, new.manifest.accuracy.species[ASH].cases) == (21, 3)
    assert new.manifest.accuracy.top1_augmented is None
    assert new.manifest.accuracy.method.startswith("SIMULATED") and "model frozen" in new.manifest.accuracy.method
    (tmp_path / "tree.png").write_bytes(encode_png(draw(ASH, 50, 0)))
    assert best_label(tmp_path / "new.bank", tmp_path / "tree.png") == ASH
    assert "nothing was written" in update("--add", ash, start=new, status=1)[0].err


def test_references_collected_at_a_station_join_their_species(update, home):
    setup = Description(simulated=True, camera="simulated", field_width_mm=FIELD_WIDTH_MM)
    collected = collect(home, Path("QUERCUS ALBA", "port-1"), draw(OAK, 60, 0), setup)
    printed, new = update("--add", collected.dataset)
    assert (classes(new)[OAK].specimens, classes(new)[OAK].enrolled) == (4, False)
    assert f"{OAK} (6 -> 7 images)" in printed.out


def test_bad_files_are_reported_and_the_rest_added(update, bench, ash):
    grid = np.dstack([(np.indices((480, 640)) // 8).sum(axis=0) % 2 * 120 + 60] * 3).astype(np.uint8)
    bad = {"junk.jpg": b"junk", "oak.jpg": bench.image(OAK).read_bytes(), "grid.png": encode_png(grid)}
    for name, content in bad.items():
        (ash / ASH / name).write_bytes(content)
    printed, new = update("--add", ash)
    assert [name for name in bad if name not in printed.err] == []
    assert classes(new)[ASH].images == 3


@pytest.mark.parametrize(
    ("description", "simulated_bank", "cause"),
    [
        ("", True, "real wood, and the bank is of simulated"),
        ("simulated = true", False, "simulated wood, and the bank is of real"),
        ("simulated = true\nfield_width_mm = 30", True, "show 30 mm"),
    ],
)
def test_pictures_of_another_kind_are_refused(update, old, ash, description, simulated_bank, cause):
    (ash / "dataset.toml").write_text(description)
    start = old.derive(replace(old.manifest, simulated=simulated_bank), {})
    assert cause in update("--add", ash, start=start, status=1)[0].err


def test_whatever_is_listed_can_be_removed(update, built, old):
    listed = lab("update", built[0], "--list").out.splitlines()
    assert (len(listed), listed[6]) == (9, f"{OAK_0}: spot-0.jpg, spot-1.jpg")
    printed, new = update("--remove", "pinus_sylvestris", "--remove", OAK_0, "--remove", f"{OAK_1}/spot-0.jpg")
    assert list(classes(new)) == [MAPLE, OAK] and classes(new)[MAPLE] == classes(old)[MAPLE]
    kept = sorted((row.specimen[-2:], row.name) for row in rows_of(new)[OAK])
    assert kept == [("01", "spot-1.jpg"), ("02", "spot-0.jpg"), ("02", "spot-1.jpg")]
    pictures = {row.picture for row in rows_of(old)[OAK] if (row.specimen[-2:], row.name) in kept} - {""}
    assert {part.sha256 for part in classes(new)[OAK].pictures} == pictures
    assert f"Removed {OAK_0}: 2 of the images" in printed.out


def test_a_relabelled_specimen_takes_its_picture_and_a_wrong_label_costs(update, old):
    [picture] = {row.picture for row in rows_of(old)[OAK] if row.specimen == "quercus-alba-00"} - {""}
    _, new = update("--relabel", f"{OAK_0}=Quercus rubra", "--relabel", f"{OAK_1}=acer saccharum")
    assert [part.sha256 for part in classes(new)["Quercus rubra"].pictures] == [picture]
    assert {label: (each.specimens, each.enrolled) for label, each in classes(new).items()} == {
        MAPLE: (4, False),
        PINE: (3, False),
        OAK: (1, False),
        "Quercus rubra": (1, True),
    }
    assert new.manifest.accuracy.top1 < old.manifest.accuracy.top1 - 0.1


def test_species_swap_or_respell_their_names_and_keep_parts_and_figures(update, old):
    moves = (f"{OAK}={PINE}", f"{PINE}={OAK}", f"{MAPLE}=Acer saccharum Marshall")
    _, new = update(*(word for move in moves for word in ("--relabel", move)))
    for was, now in (move.split("=") for move in moves):
        assert classes(new)[now] == replace(classes(old)[was], label=now)
    assert replace(new.manifest.accuracy, species={}) == replace(old.manifest.accuracy, species={})


def test_images_that_the_model_has_seen_never_raise_a_figure(update, old, ash):
    figures = dict.fromkeys(HIGHER_IS_BETTER, 0.4)
    species = {label: replace(each, top1=0.4) for label, each in old.manifest.accuracy.species.items()}
    bank = old.derive(replace(old.manifest, accuracy=replace(old.manifest.accuracy, species=species, **figures)), {})
    for change in (("--add", ash), ("--relabel", f"{OAK}=Quercus robur"), ("--remove", f"{PINE}/pinus-sylvestris-00")):
        _, bank = update(*change, start=bank)
        accuracy = bank.manifest.accuracy
        for name, higher_is_better in HIGHER_IS_BETTER.items():
            if name != "top1_augmented":
                assert getattr(accuracy, name) <= 0.4 if higher_is_better else getattr(accuracy, name) >= 0.4
        assert [label for label, each in accuracy.species.items() if each.top1 > 0.4] == [ASH]


def test_a_bank_that_was_never_measured_stays_so(update, old, ash):
    printed, new = update("--add", ash, start=old.derive(replace(old.manifest, accuracy=None), {}))
    assert new.manifest.accuracy is None and "only `build` can change that" in printed.out


def test_a_stations_enrolments_are_adopted_and_measured(update, old, ash):
    _, new = update(start=add_references(old, read_dataset(ash).references, local=True))
    assert new.hash == update("--add", ash)[1].hash


def test_an_export_replaces_the_listings_and_nothing_else(update, old, tmp_path):
    (export := tmp_path / "export.csv").write_text("Scientific Name,Listing\nQuercus alba,II\n")
    printed, new = update("--cites", export, "--cites-date", "2031-06-01")
    taxonomy = load_taxa(new).taxonomy
    assert (taxonomy.cites.date, taxonomy.cites.appendix(taxonomy.describe(OAK))) == ("2031-06-01", "II")
    assert replace(new.manifest, tables=old.manifest.tables) == old.manifest
    assert "added: Quercus alba II" in printed.out


@pytest.mark.parametrize(("day", "taken"), [("2031-01-01", True), ("2001-01-01", False)])
def test_a_data_set_brings_its_names_and_only_newer_listings(update, ash, day, taken):
    (ash / ASH).rename(ash / "WA")
    (ash / "synonyms.csv").write_text(f"name,synonyms\n{ASH},WA\n")
    (ash / "cites.csv").write_text(LISTING.format(day))
    printed, new = update("--add", ash)
    taxonomy = load_taxa(new).taxonomy
    assert taxonomy.describe("WA").name == ASH
    assert (taxonomy.cites.date == day, "kept the listings" not in printed.err) == (taken, taken)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (("--remove", "Quercus albus"), 2, f"Did you mean '{OAK}'?"),
        (("--relabel", OAK), 2, "needs the form"),
        (("--relabel", f"{OAK}=?"), 2, "not a name"),
        (("--relabel", f"{OAK_0}=Acer sacharum"), 2, "--new-name"),
        (("--relabel", f"{OAK}={PINE}", "--relabel", f"{OAK}={MAPLE}"), 2, "cannot become both"),
        (("--remove", OAK, "--remove", PINE), 1, "at least two species"),
        (("--list",), 2, "--list changes nothing"),
        ((), 1, "nothing was written"),
    ],
)
def test_mistakes_are_refused(update, options, status, cause):
    assert cause in update(*options, status=status)[0].err
