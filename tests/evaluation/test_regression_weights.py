import numpy as np

from mfrc.made_up import pages_on
from mfrc.test_equations import vectors_of
from starsieve.evaluation.clustering import lrc_weights, lrp_weights


def test_regression_weighs_the_view_that_tells_the_class():
    pages, classes = pages_on("abc", each=100)
    vectors = {"telling": vectors_of(pages), "unrelated": vectors_of(pages_on("abc", each=100, seed=1)[0])}
    classes = np.array(classes)
    for weights in (lrc_weights(vectors, classes), lrp_weights(vectors, classes, np.random.default_rng(0))):
        assert weights["telling"] > 5 * abs(weights["unrelated"])
