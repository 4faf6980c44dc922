"""Decisions on the demo's sentences that any sound engine makes, whatever its model."""

import pytest

from starsieve import Filter
from starsieve_agents.cli.demo import sample

SECTIONS = {"grain": "farming", "security": "security", "space": "space"}
DELIVERED = {
    "grain": [1, 8, 13, 15, 28, 31, 36, 44, 52, 60, 73, 77, 79],
    "security": [3, 10, 17, 25, 30, 32, 54, 78],
    "space": [5, 11, 20, 35, 39, 51, 63, 83],
}
UPDATES = {15: 1, 30: 10, 51: 11, 79: 73}


def decisions_for(judging):
    sieve, decisions = Filter(), []
    for profile in sample.profiles():
        sieve.put_profile(profile)
    for story in sample.stories():
        for decision in sieve.process([story]):
            decisions.append(decision)
            if judging:
                sieve.feedback(decision.profile_id, decision.doc_id, is_wanted(decision))
    return decisions


def is_wanted(decision):
    return decision.meta["section"] == SECTIONS[decision.profile_id]


@pytest.mark.parametrize("judging", [False, True])
def test_plain_matches_come_and_unrelated_sections_do_not(judging):
    decisions = decisions_for(judging)
    came = {(decision.profile_id, decision.doc_id) for decision in decisions}
    assert not {(name, f"story-{number}") for name, numbers in DELIVERED.items() for number in numbers} - came
    assert not {decision.meta["section"] for decision in decisions} & {"economy", "health", "transport"}


def test_a_story_told_again_is_not_novel():
    novel = {decision.doc_id: decision.novel for decision in decisions_for(judging=False)}
    assert [novel[f"story-{number}"] for number in UPDATES] == [False] * len(UPDATES)
    assert novel["story-1"]
