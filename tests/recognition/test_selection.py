from dataclasses import replace

import numpy as np
import pytest

from edge_app.recognition.gallery import Gallery
from edge_app.recognition.lda import OOD_COLUMNS, LdaProjection
from edge_app.recognition.selection.dynamic import select_for_frame
from edge_app.recognition.selection.fusion import MatcherOutputs
from tests.recognition.wood import BEECH, capture


def test_spoiling_one_descriptor_lowers_its_weight(recogniser):
    scorer, gallery = recogniser.scorer, recogniser.scorer.gallery
    vector = gallery.lda(recogniser.extractor(capture(BEECH).image)).vector
    classes = scorer.shortlist(vector, np.ones(len(recogniser.labels), bool))
    sound = scorer.score(vector, classes)
    trusted = sound.weights.argmax()

    random = np.random.default_rng(0)
    references = [each.copy() for each in gallery.references]
    for each in references:
        part = gallery.lda.split(each)[trusted]
        part[:] = random.normal(size=part.shape) / np.sqrt(part.shape[1])
    specimens = [np.arange(len(each)) // 2 for each in references]
    spoilt = replace(scorer, gallery=Gallery(gallery.lda, references, specimens)).score(vector, classes)

    assert spoilt.weights[trusted] < sound.weights[trusted] / 3
    assert recogniser.labels[classes[spoilt.fused.argmax()]] == BEECH


def test_with_no_neighbour_to_judge_by_all_descriptors_count_alike():
    selection = select_for_frame(MatcherOutputs(np.array([[1.0, 0], [3, -2]]), (), np.zeros((2, 0))))
    assert selection.log_odds == pytest.approx([2, -1])


def test_a_reference_gets_no_credit_from_its_own_specimen():
    east, north = np.eye(2, dtype=np.float32)
    lda = LdaProjection({"only": np.eye(3, 2 + OOD_COLUMNS)}, unit_length=True)
    # The first class has two specimens that are nothing alike, and one of them looks just like the second class.
    gallery = Gallery(lda, [np.array([east, east, north]), np.array([east])], [np.array([0, 0, 1]), np.array([0])])
    classes = np.arange(2)
    competence = gallery.competence(classes, [gallery.distances(east, index) for index in classes], 10)
    assert competence[0] == pytest.approx([-1, -1, 0])
