import math
import unicodedata

import numba
import numpy as np
import pytest

from starsieve.text.analyser import Analyser
from starsieve.text.weighting import idf, ltc


def terms(text):
    return set(Analyser().count([text]).terms.tolist())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Harvesting the harvests", "HARVEST"),
        ("café naïve", "CAFE naive"),
        (unicodedata.normalize("NFD", "café 한국어"), "café 한국어"),
        ("ﬁnal Straße ＡＢＣ", "final strasse abc"),
        ("ﾃﾞｰﾀ", "データ"),
        ("har\u00advest", "harvest"),
        ("компании", "Компания"),
        ("CVE\u20112024\u20113094", "cve-2024-3094"),
    ],
)
def test_spellings_of_the_same_words_meet(one, other):
    assert terms(one) == terms(other) != set()


@pytest.mark.parametrize(
    ("one", "other"),
    [("C++", "C"), ("C#", "C++"), ("Q3", "Q4"), ("CVE-2024-3094", "CVE-2024-3095"), ("10.0.0.1", "10.0.0.2")],
)
def test_codes_stay_apart(one, other):
    assert terms(one) - terms(other)


@pytest.mark.parametrize(
    ("word", "sentence"),
    [
        ("小麦", "今年小麦产量增加"),
        ("ラーメン", "東京でラーメンを食べた"),
        ("ข้าว", "ราคาข้าวสูงขึ้น"),
        ("경제", "한국 경제는 성장했다"),
        ("गेहूं", "गेहूं की फसल"),
        ("القمح", "حصاد القَمح"),
        ("חיטה", "קציר חיטה"),
        ("σιτάρι", "καλό ΣΙΤΑΡΙ"),
        ("iPhone", "新款iPhone发布"),
    ],
)
def test_a_word_is_found_in_its_sentence(word, sentence):
    assert set() < terms(word) < terms(sentence)


def test_a_term_is_spelled_as_most_texts_spell_it():
    counts = Analyser().count(["federally", "Federal bank", "federal U.S. budget"])
    assert sorted(map(counts.spelling, range(counts.matrix.shape[1]))) == ["bank", "budget", "federal", "u.s"]


def test_ltc_matches_its_formula():
    weights = ltc(Analyser().count(["wheat wheat corn", "corn", ""]).matrix).toarray()
    first = np.array([(1 + math.log(2)) * math.log(4 / 1.5), math.log(4 / 2.5)])
    assert weights == pytest.approx(np.array([first / np.linalg.norm(first), [0, 1], [0, 0]]))


def test_a_collection_is_counted_in_its_own_languages():
    counts = Analyser().count(["Die Häuser sind alt", "Das Haus ist neu", "The house is new"])
    assert counts.languages.tolist() == [b"de", b"de", b"en"]
    shared = (counts.matrix @ counts.matrix.T).toarray()
    assert shared[0, 1] > 0 == shared[0, 2]
    assert not {"die", "das", "ist"} & set(map(counts.spelling, range(counts.matrix.shape[1])))


def test_kernels_and_arrays_share_one_idf():
    assert numba.njit(lambda: idf(99, 4))() == pytest.approx(math.log(100 / 4.5)) == idf(99, np.array([4]))[0]
