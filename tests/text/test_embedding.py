import random
from importlib.resources import files

import numpy as np
import pytest

from starsieve.text.embedding import UNKNOWN_FREQUENCY, embed_words, segment, split_words
from starsieve.text.embedding_table import LENGTH, table

TRANSLATIONS = {
    "floods": "hochwasser 洪水 inondations inundaciones наводнение فيضانات 홍수",
    "earthquake": "erdbeben 地震 séisme terremoto землетрясение deprem",
    "elections": "wahlen 選挙 选举 élections выборы wybory चुनाव εκλογές",
    "football": "fussball サッカー 足球 fútbol футбол ฟุตบอล",
}


def cosines(first, second):
    return (embed_words(first).vectors / LENGTH) @ (embed_words(second).vectors / LENGTH).T


@pytest.mark.parametrize("english", TRANSLATIONS)
def test_a_word_lies_close_to_its_translation_and_far_from_other_subjects(english):
    foreign = TRANSLATIONS[english].split()
    assert cosines([english], foreign).min() > 0.5
    assert cosines([other for other in TRANSLATIONS if other != english], foreign).max() < 0.45


@pytest.mark.parametrize(
    ("unknown", "meant"),
    [("hochwasserschutzanlage", "floods"), ("футболистами", "football"), ("昨天的足球比赛很精彩", "football")],
)
def test_a_word_outside_the_table_means_what_its_pieces_mean(unknown, meant):
    assert embed_words([unknown]).frequencies[0] == pytest.approx(UNKNOWN_FREQUENCY)
    assert list(TRANSLATIONS)[cosines([unknown], list(TRANSLATIONS)).argmax()] == meant


def test_function_words_are_frequent_and_weigh_little():
    function, content = embed_words(["the", "için", "的", "и"]), embed_words(["wheat", "wahlen", "足球", "нефть"])
    assert function.weights.max() < content.weights.min() / 10
    assert function.frequencies.min() > 10 * content.frequencies.max()


def test_nothing_is_made_up_for_a_script_that_the_table_lacks():
    found = embed_words(["", "ᏣᎳᎩ", "\ud800", "\n"])
    assert not (found.vectors.any() or found.weights.any() or found.rows.any())
    assert len(embed_words([]).vectors) == 0


def test_pieces_spell_their_word_and_add_up_to_its_vector_whatever_the_batch():
    rng = random.Random(0)
    parts = ["wheat", "schutz", "x", "東京", "の", "サッカー", "нефть", "ฟุตบอล", "ᏣᎳ", "é"]
    words = ["".join(rng.choices(parts, k=rng.randrange(6))) for _ in range(200)]
    assert ["".join(pieces) for pieces in split_words(words)] == words
    together = embed_words(words)
    for i, word in enumerate(words):
        pieces = segment([word]).records
        total = pieces["weight"] @ table().vectors(pieces["row"])
        np.testing.assert_allclose(together.vectors[i] * together.weights[i], total, atol=together.weights[i])
        assert np.array_equal(embed_words([word]).vectors[0], together.vectors[i])


def test_the_shipped_data_stays_small():
    assert sum(len(path.read_bytes()) for path in (files("starsieve") / "data").iterdir()) < 25 * 2**20
