import numpy as np
import pytest
from scipy.sparse import csr_array

from mfrc.made_up import pages_on
from starsieve import Filter, Profile
from starsieve.evaluation import baselines
from starsieve.evaluation.filtering import Experiment
from starsieve.evaluation.labelled import Labelled, interests_of
from starsieve.evaluation.names import FILTERING_METHODS
from starsieve.evaluation.outcomes import FilterMeasures, Outcome, learning_curve, mean_measures
from starsieve.evaluation.replay import SimulatedReader, replay

TOPICS = ["grain", "crude", "gold", "trade"]


@pytest.fixture(scope="module")
def corpus():
    pages, classes = pages_on(TOPICS, each=60, topical=0.6)
    return Labelled.of((page, [TOPICS[number]]) for page, number in zip(pages, classes, strict=True))


def on_a_circle(training, test):
    """Documents as angles in degrees, negative for those that are not relevant. The cosine is that of the gap."""
    angles = np.array([*training, *test])
    vectors = csr_array(np.stack([np.cos(np.radians(abs(angles))), np.sin(np.radians(abs(angles)))], 1).astype("f"))
    relevant = angles > 0
    examples = vectors[np.flatnonzero(relevant[: len(training)])]
    return baselines.Task(vectors, len(training), examples, relevant, relevant, fully_judged=True), angles


def within(degrees):
    return np.cos(np.radians(degrees))


def test_measures_of_a_worked_example():
    outcome = Outcome(relevant=np.array([1, 2, 3, 4, 5]), delivered=np.array([1, 2, 3, 9]))
    assert outcome.measures() == FilterMeasures(3 / 4, 3 / 5, 6 / 9, 7, 11, (0.5 + 0.5) / 1.5, 4, 5)
    silent, flood = Outcome(np.array([7]), np.array([], int)), Outcome(np.array([7]), np.arange(7))
    assert (silent.measures().t11su, flood.measures().t11su) == (pytest.approx(1 / 3), 0)
    assert mean_measures([outcome, silent]).recall == 0.3
    curve = learning_curve([outcome, silent], start=0, end=12, points=3)
    assert {tested: point.recall for tested, point in curve.items()} == {4: 1, 8: 0}


def test_a_moving_centroid_follows_only_relevant_deliveries():
    task, angles = on_a_circle([10], [-1, 19, 24, -27, 28])
    assert angles[baselines.cent(task, moving=False)(within(10))].tolist() == [-1, 19]
    assert angles[baselines.cent(task, moving=True)(within(10))].tolist() == [-1, 19, 24, -27]


def test_clus_takes_the_star_that_does_best_in_training_and_not_the_largest():
    task, angles = on_a_circle([10, 11, 12, *[-13] * 9, 70, 72], [11, 40, 71])
    assert angles[baselines.clus(task, moving=False)(within(5))].tolist() == [71]
    assert angles[baselines.near_any_centre(task)(within(5))].tolist() == [11, 71]


def test_star_needs_every_adjacent_centre_to_be_relevant():
    task, angles = on_a_circle([20, 18, 16, 17, -28, -31, -32], [17, 24, -31, 50])
    assert angles[baselines.star(task)(within(4.5))].tolist() == [17]


def test_the_simulated_reader():
    def presses(reader, truth):
        verdicts = [reader("p", number, truth) for number in range(4000)]
        return [verdicts.count(each) / 4000 for each in (True, False, None)]

    assert presses(SimulatedReader(share=0.5, wrong=0.2), True) == pytest.approx([0.4, 0.1, 0.5], abs=0.03)
    assert presses(SimulatedReader(presses="relevant"), False) == [0, 0, 1]
    assert presses(SimulatedReader(presses="not-relevant"), False) == [0, 1, 0]


def test_a_replay_reveals_only_the_labels_of_deliveries(corpus):
    asked, sieve = [], Filter()

    def judge(profile_id, doc_id, relevant):
        asked.append((profile_id, doc_id, relevant))
        return relevant if profile_id == "gold" else None

    interests = interests_of(corpus, 36)
    outcomes = replay(sieve, corpus.pages, interests, 36, judge)
    delivered = [(p, corpus.pages[r].id, corpus.labels[r] == [p]) for p, o in outcomes.items() for r in o.delivered]
    assert sorted(asked) == sorted(delivered)
    assert min(outcome.delivered[0] for outcome in outcomes.values()) >= 36
    earlier = {page.id for page in corpus.pages[:36]}
    assert all(len(i.profile.examples) == 3 and {e.id for e in i.profile.examples} <= earlier for i in interests)
    judged = {p: {each.doc_id for each in sieve.report(p).judgements} - earlier for p in TOPICS}
    assert [p for p in TOPICS if judged[p]] == ["gold"]


@pytest.mark.parametrize("protocol", ["adaptive", "paper"])
@pytest.mark.parametrize("method", FILTERING_METHODS)
def test_every_method_finds_plain_topics(corpus, protocol, method):
    trials = list(Experiment(corpus, protocol).run(method))
    assert [trial.profile_id for trial in trials] == sorted(TOPICS)
    starves = (protocol, method) == ("adaptive", "star")
    assert mean_measures([trial.outcome for trial in trials]).f > (0.1 if starves else 0.8)


def test_the_papers_split_halves_each_topic_in_order():
    corpus = Labelled.of(({"id": n, "text": "x"}, [label]) for n, label in enumerate("aaaabb"))
    halves, start = corpus.in_halves()
    assert ([page.id for page in halves.pages], start) == ([0, 1, 4, 2, 3, 5], 3)


def test_a_document_listed_once_for_each_label_is_one_document():
    corpus = Labelled.of([({"id": 1, "text": "x"}, ["a"]), ({"id": "1", "text": "x"}, ["b", "a"])])
    assert corpus.labels == [["a", "b"]]


def test_given_profiles_choose_the_labels(corpus):
    experiment = Experiment(corpus, profiles={name: Profile(name, "bullion") for name in ("gold", "silver")})
    assert [(i.profile.id, i.profile.keywords) for i in experiment.interests] == [("gold", "bullion")]
    assert experiment.skipped == ["silver"]
