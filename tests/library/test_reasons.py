"""The scorer gives a probability, and a decision names what delivered it."""

from library.streams import documents
from starsieve import Filter

CARS = [
    "Jaguar unveils an electric car with a larger battery",
    "The new Jaguar saloon has a quieter engine and lower emissions",
    "Jaguar dealers report falling car sales",
    "Jaguar recalls thousands of cars over a brake fault",
    "Carmaker Jaguar cuts jobs at its engine factory",
    "Road test: driving the Jaguar sports car",
]
CATS = [
    "Jaguar cubs born in the rainforest reserve",
    "Rangers track a wild jaguar hunting along the river",
    "Deforestation shrinks the habitat of the jaguar and other wildlife",
    "Camera traps show a jaguar with her cubs in the jungle",
]


def with_profile(**fields):
    sieve = Filter()
    sieve.process(documents(300, prefix="warm"))
    sieve.put_profile({"id": "p", **fields})
    return sieve


def test_a_watched_phrase_delivers_and_leaves_the_score_alone():
    sieve = with_profile(keywords="wheat harvest", always=["Zeppelin", "hangar"])
    about, watched = sieve.process([{"text": "Rain delays the wheat harvest"}, {"text": "A hangar for the Zeppelin"}])
    assert (about.reason, about.why.matches) == ("score", [])
    assert (watched.reason, watched.why.matches) == ("always", ["Zeppelin", "hangar"])
    assert 0 <= watched.score < about.score < 1


def test_a_query_alone_delivers_every_match_until_judgements_speak_against_it():
    sieve = with_profile(query="jaguar")
    first = sieve.process([{"text": text} for text in [*CARS[:5], *CATS[:3], "A leopard in the rainforest"]])
    assert [each.reason for each in first] == ["query"] * 8
    for each in first:
        sieve.feedback("p", each.doc_id, each.snippet in CATS)
    assert [each.snippet for each in sieve.process([{"text": CARS[5]}, {"text": CATS[3]}])] == [CATS[3]]


def test_beside_keywords_a_query_only_says_what_may_come():
    sieve = with_profile(keywords="wheat harvest", query="Kansas")
    texts = [
        "Rain delays the wheat harvest in Kansas",
        "Rain delays the wheat harvest in Ohio",
        "Kansas wins at basketball",
    ]
    [decision] = sieve.process([{"text": text} for text in texts])
    assert (decision.snippet, decision.reason, decision.why.matches) == (texts[0], "score", ["Kansas"])


def test_what_is_delivered_below_the_cut_admits_to_exploring():
    sieve = with_profile(keywords="wheat rocket", emit="candidates", theta=0)
    decisions = sieve.process(documents(1500, 1))
    assert {each.reason for each in decisions if not each.relevant} == {None}
    assert all((each.score > 1 / 3) == (each.reason == "score") for each in decisions if each.relevant)


def test_an_identifier_is_not_satisfied_by_its_neighbour():
    sieve = with_profile(keywords="Windows 11")
    texts = ["Microsoft ends support for Windows 7", "Microsoft updates Windows 11"]
    assert [each.snippet for each in sieve.process([{"id": text, "text": text} for text in texts])] == texts[1:]
    assert sieve.why_not("p", texts[0]).stage in ("theta", "rule")
