"""Random profiles and documents, against an oracle that reads word lists and knows nothing of the index."""

import random
from fnmatch import fnmatchcase

import numpy as np
import pytest

from query import test_names, test_queries
from query.asking import conditions, find, findings
from starsieve.query.conditions import MET, MUST, MUST_NOT, QUERY, WHERE
from starsieve.query.index import ConditionIndex

FAMILIES = [
    *(["bank", "banks", "banking"], ["price", "prices", "priced"], ["oil", "oils"], ["fraud"], ["woman"], ["women"]),
    *(["acquire", "acquired"], ["virus"], ["coronavirus"], ["the"], ["of"], ["crude"], ["cut", "cuts"]),
]
FAMILY = {word: family for family in FAMILIES for word in family}
WORDS = [*FAMILY]
PATTERNS = ["bank*", "wom?n", "*virus", "*ri*", "c*e", "o*"]


def any_case(rng, word):
    return rng.choice([word, word, word.title()])


def random_document(rng):
    parts = {
        name: [any_case(rng, rng.choice(WORDS)) for _ in range(rng.randrange(most))]
        for name, most in (("title", 4), ("text", 12))
    }
    texts = {
        name: "".join(word + rng.choice([" ", " ", ", ", "\n", ". "]) for word in words)
        for name, words in parts.items()
    }
    site, desk = rng.choice(["a.example", "www.a.example", "b.example"]), rng.choice("xyz")
    return {**texts, "url": f"https://{site}/oil", "meta": {"desk": desk}, "language": "en", "words": parts}


def places_of(tests):
    """Where words that pass these tests follow one another."""

    def places(words):
        starts = range(len(words) - len(tests) + 1)
        return [(i, i + len(tests)) for i in starts if all(test(words[i + k]) for k, test in enumerate(tests))]

    return places


def random_phrase(rng):
    words = [rng.choice(PATTERNS if rng.random() < 0.15 else WORDS) for _ in range(rng.choice([1, 2, 2, 3]))]
    return " ".join(words), places_of([lambda word, wanted=each: fnmatchcase(word.lower(), wanted) for each in words])


def random_words(rng):
    kind, word = rng.choice(["word", "word", "phrase", "exact"]), rng.choice(WORDS)
    if kind == "word":
        return any_case(rng, word), places_of([lambda found: found.lower() in FAMILY[word]])
    if kind == "exact":
        return f"exact:{(word := any_case(rng, word))}", places_of([word.__eq__])
    text, places = random_phrase(rng)
    return f'"{text}"', places


def random_near(rng):
    (left, right), distance = ([random_words(rng) for _ in range(rng.choice([1, 2]))] for _ in "lr"), rng.randrange(4)

    def holds(words):
        ones, others = ([place for _, places in side for place in places(words)] for side in (left, right))
        return any(0 <= max(a, c) - min(b, d) <= distance for a, b in ones for c, d in others)

    return f" NEAR/{distance} ".join(f"({' OR '.join(text for text, _ in side)})" for side in (left, right)), holds


def somewhere(found_in, names=("title", "text")):
    return lambda document: any(found_in(document["words"][name]) for name in names)


def random_query(rng, depth):
    kind = rng.choice(["words", "words", "words", "near", "field"] + ["AND", "OR", "NOT"] * 2 * depth)
    if kind in ("words", "near"):
        text, found_in = random_words(rng) if kind == "words" else random_near(rng)
        return (
            (f"title:({text})", somewhere(found_in, ["title"])) if rng.random() < 0.2 else (text, somewhere(found_in))
        )
    if kind == "field":
        return rng.choice(
            [("site:a.example", lambda d: "a.example" in d["url"]), ("meta.desk:X", lambda d: d["meta"]["desk"] == "x")]
        )
    (one, first), (other, second) = random_query(rng, depth - 1), random_query(rng, depth - 1)
    if kind == "OR":
        return f"({one} OR {other})", lambda d: first(d) or second(d)
    if kind == "NOT":
        return f"({one}{rng.choice([' NOT ', ' -', ' AND NOT '])}{other})", lambda d: first(d) and not second(d)
    return f"({one}{rng.choice([' AND ', ' '])}{other})", lambda d: first(d) and second(d)


def random_profile(rng):
    """Its fields, a test for each stage, and one for each entry of `always`."""
    query, holds = random_query(rng, rng.randrange(4))
    must, must_not, always = (
        {f'"{text}"': somewhere(places) for text, places in (random_phrase(rng) for _ in range(rng.choice(sizes)))}
        for sizes in ([0, 0, 3, 60], [0, 1, 2], [0, 2, 60])
    )
    fields = {"query": query, "must": [[*must]] * bool(must), "must_not": [*must_not], "always": [*always]}
    stages = {
        QUERY: holds,
        MUST: lambda d: not must or any(has(d) for has in must.values()),
        MUST_NOT: lambda d: not any(has(d) for has in must_not.values()),
        WHERE: lambda d: d["meta"]["desk"] != "z",
    }
    return fields | {"where": {"desk": {"not": ["z"]}}}, stages, always


@pytest.mark.parametrize("seed", range(4))
def test_the_index_agrees_with_the_oracle_while_profiles_come_and_go(seed):
    rng, index, held = random.Random(seed), ConditionIndex(), {}
    for _ in range(8):
        for row in rng.choices(range(30), k=25):
            held[row] = random_profile(rng)
            index.put(row, conditions(**held[row][0]))
        for row in rng.sample(sorted(held), 5):
            del held[row]
            index.remove(row)
        documents = [random_document(rng) for _ in range(rng.choice([1, 40]))]
        found, pairs = (
            find(index, documents),
            np.array([i << 32 | row for i in range(len(documents)) for row in sorted(held)]),
        )
        queried, watched = [], []
        for pair, refusal, matches in zip(pairs.tolist(), found.refusals(pairs), found.matches(pairs)[0], strict=True):
            document, (fields, stages, always) = documents[pair >> 32], held[pair & 255]
            entries = [entry for entry, has in always.items() if has(document)]
            assert refusal == next((stage for stage, holds in stages.items() if not holds(document)), MET), (
                fields,
                document,
            )
            assert [match for match in matches if match.startswith('"')] == entries
            queried += [pair] * stages[QUERY](document)
            watched += [pair] * bool(entries)
        assert (found.queried.tolist(), found.watched.tolist()) == (queried, watched)


def test_a_result_depends_neither_on_the_batch_nor_on_other_profiles():
    """Together they make every page be scanned. Alone, most pages are judged by their terms."""
    profiles = [{"query": query} for query, _, _ in test_queries.CASES]
    profiles += [{"always": [entry]} for entry, _, _ in test_names.CASES]
    documents = [each for _, *sides in test_queries.CASES + test_names.CASES for side in sides for each in side]
    documents += [
        {"text": each, "language": code} for each in documents if isinstance(each, str) for code in ("de", "fr")
    ]
    index, pages = ConditionIndex(), np.arange(len(documents)) << 32
    for row, fields in enumerate(profiles):
        index.put(row, conditions(**fields))
    together = find(index, documents)
    for row, fields in enumerate(profiles):
        alone = findings(documents[::-1], **fields)
        met = alone.refusals(pages[::-1]) == MET
        assert met.tolist() == (together.refusals(pages | row) == MET).tolist(), fields
        matches, spans = alone.matches(pages[::-1][met])
        expected, expected_spans = together.matches(pages[met] | row)
        assert (matches, spans.tolist()) == (expected, expected_spans.tolist()), fields
