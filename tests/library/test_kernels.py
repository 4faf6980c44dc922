"""Compiled code against slow, obvious versions of it."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from library.streams import COMMON, SUBJECTS, documents, story
from starsieve import Filter
from starsieve.errors import UnreadableState
from starsieve.matching.features import FEATURES
from starsieve.matching.layout import QUERY_CLOSENESS, THETA, TRAITS
from starsieve.matching.network import load_model, new_units, predict
from starsieve.stream import vectors
from starsieve.text.analysis import analyse
from starsieve.text.pages import accept
from starsieve.text.records import EMBEDDING_LENGTH


def vectors_of(sieve, documents):
    pages = [accept(each) for each in documents]
    return sieve._matcher.batch(pages, analyse(pages)).vectors


def test_the_index_admits_exactly_what_brute_force_theta_admits():
    rng, sieve = random.Random(0), Filter()
    sieve.process(documents(1100))
    for number in range(500):  # more than there are names, so that many are edited, and some deleted
        name, subject = f"p{rng.randrange(300)}", rng.choice(list(SUBJECTS))
        theta = {"theta": rng.choice([0, 0.02, 0.1, 0.2, 0.4])} if number % 3 else {}
        sieve.put_profile({"id": name, "examples": [story(subject, rng)], **theta})
        if number % 10 == 0:
            sieve.delete_profile(name)
    admitted, expected, new = set(), set(), documents(120, 1, "new")
    found = vectors_of(sieve, new)
    for document, vector in zip(new, found.documents, strict=True):
        weights = dict(found.entries[vector["start"] :][: vector["size"]][["term", "weight"]].tolist())
        for name, reader in sieve._table.by_id.items():
            beliefs = sieve._table.beliefs[reader.row]
            cosine = sum(
                weights.get(term, 0) * weight for term, weight in reader.terms[: beliefs["query_size"]].tolist()
            )
            closeness = vector["embedding"] @ beliefs["directions"][QUERY_CLOSENESS].astype(float) / EMBEDDING_LENGTH**2
            if cosine + beliefs["embedding_share"] * (closeness - cosine) >= beliefs["theta"]:
                expected.add((document["id"], name))

    def observe(seen):
        passed = seen.outcomes["stage"] != THETA
        admitted.update(
            zip([seen.pages[i].id for i in seen.outcomes["page"][passed]], seen.profile_ids[passed], strict=True)
        )

    sieve.observe(observe)
    sieve.process(new)
    assert admitted == expected
    assert 1000 < len(expected) < 120 * len(sieve) / 2


@pytest.mark.parametrize("similarity", ["cosine", "information"])
def test_similarities_follow_their_formulas(similarity):
    rng, sieve = random.Random(1), Filter(similarity)
    words = [str(number) for number in range(1000, 1060)]  # each is one term, and expected nowhere
    texts = [rng.choices(words, k=25) for _ in range(64)]
    sieve.process([{"id": number, "text": " ".join(text)} for number, text in enumerate(texts)])
    unseen = 0.5 + vectors.EXPECTED_COUNTS[vectors_of(sieve, [{"text": words[0]}]).terms["rarity"][0]]
    idf = {
        word: math.log((len(texts) + vectors.PRIOR_DOCUMENTS + 1) / (sum(word in text for text in texts) + unseen))
        for word in words
    }
    for one, other in zip(texts[:10], texts[10:20], strict=True):
        counts = Counter(one), Counter(other)
        if similarity == "cosine":
            damped = {word: value / (1 + vectors.IDF_SATURATION * value) for word, value in idf.items()}
            a, b = (np.array([(1 + math.log(c[w])) * damped[w] if c[w] else 0 for w in words]) for c in counts)
            expected = a @ b / np.linalg.norm(a) / np.linalg.norm(b)
        else:
            a, b = (np.array([c[word] / 25 * idf[word] for word in words]) for c in counts)
            expected = 2 * np.minimum(a, b).sum() / (a.sum() + b.sum())
        assert sieve.similarity({"text": " ".join(one)}, {"text": " ".join(other)}) == pytest.approx(expected, abs=1e-4)


def test_a_long_text_keeps_its_heaviest_terms():
    text = " ".join([*COMMON[:1000], *["wheat"] * 5])
    found = vectors_of(Filter(), [{"text": text}]).entries
    assert len(found) == vectors.MAX_TERMS
    assert found["count"].max() == 5
    assert np.square(found["weight"]).sum() == pytest.approx(1, abs=1e-4)


def by_matrix_products(network, first_layer):
    values = np.maximum(np.maximum(first_layer, 0) @ network.second[:-1] + network.second[-1], 0)
    return values @ network.last[:-1, 0] + network.last[-1, 0]


def projected(inputs, values):
    return values.clip(*inputs.bounds) @ inputs.first[:-1] + inputs.first[-1]


def test_the_networks_match_matrix_products():
    model, sieve, seen = load_model(), Filter(), []
    for traits in np.random.default_rng(0).normal(size=(20, TRAITS)).astype(np.float32):
        expected = by_matrix_products(model.breadth, projected(model.breadth.traits, traits))
        assert predict(model.breadth, traits, new_units()) == pytest.approx(expected, abs=1e-3)
    sieve.process(documents(512))
    sieve.put_profile({"id": "grain", "keywords": "wheat corn", "theta": 0})
    sieve.observe(seen.append)
    sieve.process(documents(50, 1, "new"))
    [(_, _, outcomes, features, traits)] = seen
    first_layer = projected(model.features, features) + projected(model.relevance.traits, traits)
    assert features.shape == (50, FEATURES)
    assert outcomes["score"] == pytest.approx(
        1 / (1 + np.exp(-by_matrix_products(model.relevance, first_layer))), abs=1e-4
    )


def test_another_model_is_named_by_the_environment(tmp_path, monkeypatch):
    shipped = load_model()
    shipped._replace(breadth=shipped.breadth._replace(last=-shipped.breadth.last)).save(tmp_path / "other.npz")
    monkeypatch.setenv("STARSIEVE_MODEL", str(tmp_path / "other.npz"))
    assert (load_model().breadth.last == -shipped.breadth.last).all()
    (tmp_path / "other.npz").write_text("not a model")
    with pytest.raises(UnreadableState, match="cannot read the model"):
        Filter()
