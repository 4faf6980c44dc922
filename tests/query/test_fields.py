import pytest

from query.asking import conditions, passing
from starsieve import InvalidInput


@pytest.mark.parametrize(
    ("wanted", "matching", "others"),
    [
        ("farming", [" farming ", "FARMING", ["a", "Farming"]], ["farm", None, {"farming": 1}]),
        (" Île  de France ", ["ile de france"], ["ile"]),
        (1, [1, 1.0, "1", " 1.0 "], [True, "true", 2]),
        (True, [True, "true", "TRUE"], [1, "1", False]),
        (0, [0, "0"], [False, "", None]),
        ("1.10", ["1.10", 1.1], ["1.1"]),
        (2**62 + 1, [2**62 + 1, str(2**62 + 1)], [2**62, str(2**62)]),
        (["a", 2], ["A", 2], ["b"]),
        ({"not": ["a"]}, ["b", None], ["A ", ["a", "b"]]),
        ({"min": 1, "max": 5}, [1, " 5", 2.5, [0, 3]], [0, True, "nan", "three", None]),
        ({"min": 1, "not": [2]}, [1, 3], [2, 0, "inf"]),
    ],
)
def test_values_are_compared_as_people_mean_them(wanted, matching, others):
    documents = [{"text": "x", "meta": {"field": value}} for value in matching + others]
    assert passing(documents, where={"field": wanted}) == documents[: len(matching)]


@pytest.mark.parametrize("name", ["desk.section", "meta.desk.section", "META.Desk.SECTION", " desk.section "])
def test_names_are_compared_as_people_mean_them(name):
    metas = [
        {"desk": {"section": "a"}},
        {"Desk.Section ": "a"},
        {"DESK": [{"section": "a"}]},
        {"META.DESK.SECTION": "a"},
    ]
    documents = [{"text": "x", "meta": meta} for meta in [*metas, {"section": "a"}, None]]
    assert passing(documents, where={name: "a"}) == documents[: len(metas)]


@pytest.mark.parametrize("host", ["example.org", " Example.ORG. ", "https://example.org/", "*.example.org"])
def test_a_host_stands_for_those_under_it(host):
    urls = ["https://News.Example.org:8080/a", "example.org/a", "https://notexample.org/example.org", "http://[x", None]
    documents = [{"text": "x", "url": url} for url in urls]
    assert passing(documents, where={"Host": host}) == documents[:2]


def test_languages_are_given_or_identified():
    german = "Die Bundesregierung will die Zinsen nicht weiter erhöhen, sagte der Minister."
    documents = [german, {"text": "x", "language": "DE-ch"}, "The government will not raise the rates of interest."]
    assert passing(documents, languages=["German", "fr"]) == documents[:2]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"where": {"a": []}}, "no value"),
        ({"where": {"a": {"min": 2, "max": 1}}}, "above `max`"),
        ({"where": {"host": "a.org, b.org"}}, "not a host"),
        ({"languages": ["de, en"]}, "not a language"),
        ({"must": [[]]}, "empty list"),
    ],
)
def test_a_condition_that_nothing_could_meet_is_refused(fields, cause):
    with pytest.raises(InvalidInput, match=cause):
        conditions(**fields)
