"""A station's pool under the 2015 protocol: built from the training species, with the test species enrolled later."""

import numpy as np

from edge_app.recognition.gallery import Gallery
from edge_app.recognition.scorer import Matchers, Scorer
from edge_app.recognition.selection.dynamic import make_selector
from export.reproduce.dissimilarity import for_training
from export.reproduce.measures import percent
from export.reproduce.splits import subset
from export.training.collection import Collection
from export.training.lda import fit_lda
from export.training.pools import Pool
from export.training.trials import CrossValidation


def run(collection: Collection, pool: Pool, seed: int) -> float:
    """The recognition rate, with the same species and references as the paper's methods have for this seed."""
    trained_on = for_training(collection, seed)
    known, test = subset(collection, trained_on), subset(collection, ~trained_on)
    model = CrossValidation(known, pool, seed)
    matchers, selector = Matchers(model.graphs()), make_selector(pool.selector, model.validation_pairs)
    lda = fit_lda(known, np.arange(len(known.references)), pool.scoring)
    views = lda({name: test.views(name, np.arange(len(test.references))) for name in test.descriptors}).vector
    references = lda.reference(views)
    right = []
    for specimen in np.unique(test.specimens):
        enrolled = [(test.classes == index) & (test.specimens != specimen) for index in range(len(test.labels))]
        gallery = Gallery(lda, [references[each] for each in enrolled], [test.specimens[each] for each in enrolled])
        scorer = Scorer(gallery, matchers, selector, pool.scoring)
        for image in np.flatnonzero(test.specimens == specimen):
            scores = scorer.score(views[image, 0], scorer.shortlist(views[image, 0], np.ones(len(enrolled), bool)))
            right.append(scores.classes[scores.fused.argmax()] == test.classes[image])
    return percent(np.array(right))
