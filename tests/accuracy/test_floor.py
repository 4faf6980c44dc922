"""A floor under accuracy, on the demo's model-written and model-labelled stories. No model was trained on them."""

import pytest

from starsieve import Filter, Profile
from starsieve.evaluation.labelled import Labelled, interests_of
from starsieve.evaluation.outcomes import mean_measures
from starsieve.evaluation.replay import SimulatedReader, replay
from starsieve_agents.cli.demo import sample

START = 27
KEYWORDS = {
    "en": ["farming", "economy", "computer security", "cooking", "spaceflight", "sport", "health", "transport"],
    "de": [
        "Landwirtschaft",
        "Wirtschaft",
        "Computersicherheit",
        "Kochen",
        "Raumfahrt",
        "Sport",
        "Gesundheit",
        "Verkehr",
    ],
    "zh": ["农业", "经济", "网络安全", "烹饪", "航天", "体育", "健康", "交通"],
}
SECTIONS = ["farming", "economy", "security", "cooking", "space", "sport", "health", "transport"]


def t11su(language="en", examples=0, answers=0, share=0.0):
    """Delivering nothing scores a third."""
    corpus = Labelled.of(({**story, "url": None}, [story["meta"]["section"]]) for story in sample.stories())
    profiles = {name: Profile(name, words) for name, words in zip(SECTIONS, KEYWORDS[language], strict=True)}
    interests = [
        type(each)(each.profile, each.relevant, answers) for each in interests_of(corpus, START, examples, profiles)
    ]
    outcomes = replay(Filter(), corpus.pages, interests, START, SimulatedReader(share), batch=3)
    return mean_measures(list(outcomes.values())).t11su


@pytest.mark.parametrize("language", KEYWORDS)
def test_one_word_in_any_language_and_no_feedback(language):
    assert t11su(language) > 0.6


@pytest.mark.parametrize("more", [{"examples": 1}, {"answers": 10}, {"examples": 2, "share": 1.0}])
def test_more_information_helps(more):
    assert t11su(**more) > max(t11su(), 0.7)
