"""Each formula against a slow and obvious version of it."""

from itertools import islice

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import chi2_contingency
from sklearn.metrics import adjusted_rand_score, mutual_info_score, normalized_mutual_info_score

from mfrc.made_up import pages_on
from starsieve.mfrc.construction import construct_features, new_features
from starsieve.mfrc.evidence import EMBEDDING_SCALE, EMBEDDING_SHRINKAGE, SMOOTHING, EmbeddingEvidence, TermEvidence
from starsieve.mfrc.measures import measure
from starsieve.mfrc.partition import centroids, one_hot, unit_rows
from starsieve.mfrc.selection import chi_square, information_gain, match_clusters
from starsieve.mfrc.start import spectral_coordinates
from starsieve.mfrc.views import count_content
from starsieve.text.pages import accept
from starsieve.text.weighting import ltc


def vectors_of(pages):
    return ltc(count_content([accept(page) for page in pages]).matrix)


def soft_memberships(rng, k, pages):
    shares = rng.random((k, pages), np.float32) * (rng.random((k, pages)) < 0.6) + one_hot(np.arange(pages) % k, k).T
    return np.ascontiguousarray(shares / shares.sum(axis=0))


def test_f_and_entropy_of_a_worked_example():
    measures = measure(np.array([0, 0, 0, 0, 1, 1]), np.array([0, 0, 0, 1, 1, 1]))
    assert measures.f == pytest.approx((4 * 6 / 7 + 2 * 4 / 5) / 6)
    assert measures.entropy == pytest.approx(4 / 6 * 0.811278, abs=1e-6)


@pytest.mark.parametrize(("k", "classes"), [(1, 1), (1, 3), (4, 2), (9, 9)])
def test_nmi_and_ari_match_scikit_learn(k, classes):
    rng = np.random.default_rng(k)
    truth = rng.integers(classes, size=200)
    labels = np.where(rng.random(200) < 0.6, truth % k, rng.integers(k, size=200))
    expected = normalized_mutual_info_score(truth, labels), adjusted_rand_score(truth, labels)
    assert measure(labels, truth)[2:] == pytest.approx(expected, abs=1e-9)


def test_information_gain_and_chi_square():
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=300)
    present = rng.random((300, 6)) < rng.random((3, 6))[classes]
    joint, shares = present.T @ one_hot(classes, 3).astype(float) / 300, np.bincount(classes) / 300
    assert information_gain(joint, shares) == pytest.approx([mutual_info_score(f, classes) for f in present.T])

    def chi(feature, member):
        table = [[np.sum((feature == a) & (member == b)) for a in (0, 1)] for b in (0, 1)]
        return chi2_contingency(table, correction=False).statistic

    expected = [np.mean([chi(feature, classes == c) for c in range(3)]) for feature in present.T]
    assert 300 * chi_square(joint, shares) == pytest.approx(expected)


def test_clusters_are_matched_across_views():
    first = one_hot(np.array([0, 0, 1, 1, 2, 2, 2]), 3)
    second = one_hot(np.array([2, 2, 0, 0, 1, 1, 0]), 3)
    assert match_clusters({"a": first, "b": second}, 3)["b"].argmax(axis=1).tolist() == [0, 0, 1, 1, 2, 2, 1]


def test_new_features_are_similarities_to_centroids_and_to_one_page_in_a_hundred():
    pages, classes = pages_on("ab", each=200)
    vectors, labels = vectors_of(pages), np.array(classes)
    centres = centroids(vectors, labels, 2)
    features = new_features(vectors, centres, labels)
    cosines = features * ((vectors @ centres[0]) / features[:, 0])[:, None]
    assert cosines[:, 1] == pytest.approx(vectors @ centres[1], abs=1e-5)
    assert cosines[:, 2:].max(axis=0) == pytest.approx([1] * 4, abs=1e-4)
    assert labels[cosines[:, 2:].argmax(axis=0)].tolist() == [0, 0, 1, 1]


def test_feature_construction_brings_the_views_to_a_consensus():
    pages, _ = pages_on("abc", each=60, length=60, topical=0.2)
    halves = [[{"text": " ".join(page["text"].split()[side::2])} for page in pages] for side in (0, 1)]
    steps = construct_features(dict(zip("xy", map(vectors_of, halves), strict=True)), 3, np.random.default_rng(0))
    agreements = [measure(*step.labels.values()).f for step in islice(steps, 10)]
    assert agreements[0] < 0.7 < 0.95 < agreements[-1]


def test_term_evidence_is_the_likelihood_with_the_page_left_out():
    rng = np.random.default_rng(0)
    dense = rng.random((12, 9), np.float32) * (rng.random((12, 9)) < 0.5)
    dense[3] = 0
    memberships = soft_memberships(rng, 3, 12)
    scores = TermEvidence(csr_array(dense)).scores(memberships)
    for page, row in enumerate(dense):
        sums = np.delete(memberships, page, 1) @ np.delete(dense, page, 0) + SMOOTHING * dense[dense > 0].mean()
        expected = np.log(sums / sums.sum(axis=1, keepdims=True)) @ row / np.sqrt(row.sum() or 1)
        assert scores[:, page] == pytest.approx(expected - expected.mean(), abs=1e-5)


def test_embedding_evidence_is_the_mahalanobis_distance_to_the_mean_of_the_other_pages():
    rng = np.random.default_rng(0)
    vectors, memberships = unit_rows(rng.standard_normal((12, 5), np.float32)), soft_memberships(rng, 3, 12)
    scores, points = EmbeddingEvidence(vectors).scores(memberships), unit_rows(vectors - vectors.mean(axis=0))
    within = points.T @ points
    for shares in memberships:
        within -= np.outer(shares @ points, shares @ points) / (shares.sum() + EMBEDDING_SHRINKAGE)
    precision = np.linalg.inv(within + np.eye(5) * within.trace() * (1 / 5 + 1 / 12)) * 12 / 5
    for page, point in enumerate(points):
        others = np.delete(memberships, page, 1)
        means = others @ np.delete(points, page, 0) / (others.sum(axis=1, keepdims=True) + EMBEDDING_SHRINKAGE)
        expected = -EMBEDDING_SCALE * ((means - point) @ precision * (means - point)).sum(axis=1) / 2
        assert scores[:, page] == pytest.approx(expected - expected.mean(), abs=1e-4)


def test_spectral_coordinates_are_eigenvectors_of_the_similarity_graph():
    vectors = vectors_of(pages_on("aab", each=30, topical=0.7)[0])
    graph = (vectors @ vectors.T).toarray()
    degrees = graph.sum(axis=1) + 0.3 * graph.sum(axis=1).mean()
    exact = np.linalg.eigh(graph / np.sqrt(np.outer(degrees, degrees)))[1][:, -2:]
    found = unit_rows(spectral_coordinates(vectors, 2, np.random.default_rng(0))[:, :2].T)
    assert np.linalg.norm(found @ exact, axis=1) == pytest.approx([1, 1], abs=1e-3)
