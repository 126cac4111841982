import unicodedata

from edge_app.bank.references import count_specimens
from edge_app.datasets import Reference
from edge_app.enrolment.features import specimen_ids
from edge_app.imaging.load import encode_png
from edge_app.simulation import draw
from tests.enrolment.enrolling import add_references


def test_an_image_without_an_id_joins_the_specimen_that_it_overlaps(tmp_path):
    first, other = draw("Quercus alba", 0, 0), draw("Quercus alba", 1, 0)
    references = []
    for number, (image, specimen) in enumerate([(first[:, :500], "T1"), (first[:, 140:], None), (other, None)]):
        references.append(Reference(tmp_path / f"{number}.png", "Quercus alba", specimen))
        references[-1].path.write_bytes(encode_png(image))
    assert specimen_ids(references, ["a", "b", "c"]) == ["T1", "T1", "~c"]


def test_images_without_an_id_never_make_a_second_specimen():
    assert [count_specimens(ids) for ids in (["~a", "~b"], ["T1", "~a"], ["T1", "T2", "~a"])] == [1, 1, 2]


def test_an_id_written_another_way_is_the_same_specimen_in_a_later_enrolment(practice_bank, tmp_path):
    bank = practice_bank
    for spot, specimen in enumerate(["Árbol_7", unicodedata.normalize("NFD", "árbol  7")]):
        (path := tmp_path / f"{spot}.png").write_bytes(encode_png(draw("Lophira alata", 0, spot)))
        bank = add_references(bank, [Reference(path, "Lophira alata", specimen)], local=True)
    assert [(each.images, each.specimens) for each in bank.manifest.species if each.local] == [(2, 1)]
