from edge_app.bank.references import count_specimens
from edge_app.datasets import Reference
from edge_app.enrolment.features import specimen_ids
from edge_app.imaging.load import encode_png
from edge_app.simulation import draw


def test_an_image_without_an_id_joins_the_specimen_that_it_overlaps(tmp_path):
    first, other = draw("Quercus alba", 0, 0), draw("Quercus alba", 1, 0)
    references = []
    for number, (image, specimen) in enumerate([(first[:, :500], "T1"), (first[:, 140:], None), (other, None)]):
        references.append(Reference(tmp_path / f"{number}.png", "Quercus alba", specimen))
        references[-1].path.write_bytes(encode_png(image))
    assert specimen_ids(references, ["a", "b", "c"]) == ["T1", "T1", "~c"]


def test_images_without_an_id_never_make_a_second_specimen():
    assert [count_specimens(ids) for ids in (["~a", "~b"], ["T1", "~a"], ["T1", "T2", "~a"])] == [1, 1, 2]
