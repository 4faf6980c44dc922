"""Compiled code against slow, obvious versions of it."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from library.streams import COMMON, SUBJECTS, documents, story
from starsieve import Filter
from starsieve.errors import UnreadableState
from starsieve.filtering import vectors
from starsieve.filtering.evidence import EVIDENCE
from starsieve.filtering.layout import THETA
from starsieve.filtering.network import evaluate, load_model, new_units
from starsieve.text.pages import accept


def test_the_index_admits_exactly_what_brute_force_theta_admits():
    rng, sieve = random.Random(0), Filter()
    sieve.process(documents(1100))
    for number in range(500):  # more than there are names, so that many are edited, and some deleted
        name, subject = f"p{rng.randrange(300)}", rng.choice(list(SUBJECTS))
        theta = {"theta": rng.choice([0, 0.02, 0.1, 0.2, 0.4])} if number % 3 else {}
        sieve.put_profile({"id": name, "examples": [story(subject, rng)], **theta})
        if number % 10 == 0:
            sieve.delete_profile(name)
    admitted, expected = set(), set()

    def observe(batch, outcomes, _evidence):
        for page, row in outcomes[outcomes["stage"] != THETA][["page", "row"]].tolist():
            admitted.add((batch.pages[page].id, row))
        for number, page in enumerate(batch.pages):
            weights = dict(batch.rows[batch.starts[number] : batch.starts[number + 1]][["term", "weight"]].tolist())
            for state in sieve._profiles.by_id.values():
                record = sieve._profiles.record(state)
                cosine = sum(
                    weights.get(term, 0) * weight for term, weight in state.terms[: record["query_size"]].tolist()
                )
                if cosine >= record["theta"]:
                    expected.add((page.id, state.row))

    sieve._matcher.observer = observe
    sieve.process(documents(120, 1, "new"))
    assert admitted == expected
    assert 1000 < len(expected) < 120 * len(sieve) / 2


@pytest.mark.parametrize("similarity", ["cosine", "information"])
def test_similarities_follow_their_formulas(similarity):
    rng, sieve = random.Random(1), Filter(similarity)
    words = [word for word in COMMON if word.endswith("o")][:60]  # no English words, and their own stems
    texts = [rng.choices(words, k=25) for _ in range(64)]
    sieve.process([{"id": number, "text": " ".join(text)} for number, text in enumerate(texts)])
    idf = {
        word: math.log((len(texts) + vectors.PRIOR_DOCUMENTS + 1) / (sum(word in text for text in texts) + 0.5))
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
    found = Filter()._vectorise([accept({"text": text})]).rows
    assert len(found) == vectors.MAX_TERMS
    assert found["count"].max() == 5
    assert np.square(found["weight"]).sum() == pytest.approx(1, abs=1e-4)


def test_the_network_matches_matrix_products():
    network = load_model().rule
    for inputs in np.random.default_rng(0).normal(size=(20, EVIDENCE)).astype(np.float32):
        values = inputs.clip(*network.bounds)
        for layer in (network.first, network.second):
            values = np.maximum(values @ layer[:-1] + layer[-1], 0)
        expected = values @ network.last[:-1, 0] + network.last[-1, 0]
        assert evaluate(network, inputs, new_units()) == pytest.approx(expected, abs=1e-3)


def test_another_model_is_named_by_the_environment(tmp_path, monkeypatch):
    shipped = load_model()
    shipped._replace(rule=shipped.rule._replace(last=-shipped.rule.last)).save(tmp_path / "other.npz")
    monkeypatch.setenv("STARSIEVE_MODEL", str(tmp_path / "other.npz"))
    assert (load_model().rule.last == -shipped.rule.last).all()
    (tmp_path / "other.npz").write_text("not a model")
    with pytest.raises(UnreadableState, match="cannot read the model"):
        Filter()
