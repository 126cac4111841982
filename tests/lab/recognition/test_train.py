import numpy as np

from edge_app.recognition.scoring import Matchers
from export.training.svm import matcher_graph, train_matcher


def test_a_matcher_taught_by_size_holds_when_the_dimensions_change_their_meaning():
    random = np.random.default_rng(0)
    genuine = np.arange(200) % 2 == 0
    # Impostors are a little larger, but in training they differ above all in the first dimensions.
    sizes = np.where(genuine, 0.1, 0.12)[:, None]
    differences = np.abs(random.normal(size=(200, 128)) * sizes).astype(np.float32)
    fresh = np.abs(random.normal(size=(200, 128)) * sizes).astype(np.float32)
    differences[~genuine, :4] *= 4
    fresh[genuine, :4] *= 1.8
    classes = np.column_stack([np.arange(200) // 2 % 4, (np.arange(200) // 2 + 2 * ~genuine) % 4])

    def ranked_rightly(by_size):
        matcher = train_matcher(differences, genuine, classes, by_size=by_size).final
        matcher_graph(matcher, fresh)
        log_odds = matcher.predict(fresh)
        return (log_odds[genuine, None] > log_odds[~genuine]).mean()

    assert ranked_rightly(by_size=True) > max(0.85, ranked_rightly(by_size=False) + 0.1)


def test_an_svm_that_learnt_nothing_still_gives_a_graph_and_says_little():
    random = np.random.RandomState(504)  # With this draw the final SVM's decision values are all but constant.
    differences = np.repeat(random.choice([0.098, 0.1, 0.102], (48, 1)), 128, axis=1).astype(np.float32)
    trained = train_matcher(differences, np.arange(48) % 2 == 0, random.randint(0, 3, (48, 2)), by_size=True)
    log_odds = Matchers([matcher_graph(trained.final, differences)])([differences])
    assert np.abs(log_odds).max() < 0.5
