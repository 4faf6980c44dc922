"""Keywords in one language meet documents in another. The sentences are model-written."""

import pytest

from starsieve import Filter
from starsieve_agents.cli.demo import sample

FLOODS = {
    "de": "Das Hochwasser an der Elbe steigt weiter, viele Dörfer sind überschwemmt.",
    "zh": "连日暴雨引发洪水，多个村庄被淹。",
    "fr": "Des inondations ont frappé le sud du pays après la crue de la rivière.",
    "ru": "Наводнение затопило сотни домов, и жителей вывозят на лодках.",
}
OTHERS = [
    "Die Zentralbank lässt die Zinsen unverändert, die Inflation war niedrig.",
    "国家队在决赛中以二比一获胜。",
    "Le musée ouvre une exposition de peinture moderne.",
    "Новый телефон поступит в продажу осенью.",
]


def decisions_for(warm, **fields):
    sieve = Filter()
    sieve.process(sample.stories()[:warm])
    sieve.put_profile({"id": "p", **fields})
    return sieve.process([{"text": text} for pair in zip(FLOODS.values(), OTHERS, strict=True) for text in pair])


@pytest.mark.parametrize("warm", [0, 90])
def test_floods_are_found_in_any_language_and_explained_by_their_own_words(warm):
    decisions = decisions_for(warm, keywords="floods")
    assert {each.language: each.snippet for each in decisions} == FLOODS
    assert [each.why.terms[0] for each in decisions] == ["Hochwasser", "洪水", "inondations", "Наводнение"]


def test_languages_narrows_it():
    assert [each.snippet for each in decisions_for(90, keywords="floods", languages=["de"])] == [FLOODS["de"]]


def test_a_stop_word_of_another_language_is_no_match():
    assert decisions_for(90, keywords="war") == []
