import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from starsieve.text import lexicon, reading, records
from starsieve.text.analysis import analyse, read_keywords, unpack
from starsieve.text.characters import composed, fold
from starsieve.text.pages import Page
from starsieve.text.tokens import CHARACTER, CODE, SPELLING, WORD, hashes_of, spellings, tokenise
from starsieve.text.word_terms import token_terms, word_terms

PIECES = (
    "the war Harvests IT NET 11 2024 v5 APT28 C++ C# Flüchtlingskrise München Muenchen für der und élections thé IŞIK "
    "İz bœuf компании ёж ΟΔΟΣ والأسعار ﻻ בממשלה किसानों 小麦 經濟 ラーメン ﾃﾞｰﾀ 경제 ข้าว 🙂 ½ ² ٣ ﬁ ǆ é a ä 7 "
    "\u00ad \u200d \ufe7a"
)
JOINTS = [" ", " ", " ", "", ".", "-", "_", "&", "/", ", ", " .", "\n", ":"]


def made_up_pages(count, seed):
    rng = random.Random(seed)

    def text(most):
        return "".join(rng.choice(PIECES.split()) + rng.choice(JOINTS) for _ in range(rng.randrange(most)))

    languages = [None, None, None, "de", "tr", "ar", "he", "gl"]
    return [Page(i, text(5), text(30), text(3) or None, language=rng.choice(languages)) for i in range(count)]


def test_an_analysis_depends_on_its_page_alone(monkeypatch):
    pages = made_up_pages(400, seed=1)
    together = analyse(pages)
    monkeypatch.setattr(lexicon, "CAPACITY", 16)  # the cache is dropped again and again, and must grow in between
    monkeypatch.setattr(reading, "LEXICON", lexicon.Lexicon())
    assert [analyse([page])[0] for page in reversed(pages)] == together[::-1]
    monkeypatch.setattr(reading, "CHARACTERS_AT_ONCE", 1000)
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(analyse, [pages, pages[::-1], pages[5:]])) == [together, together[::-1], together[5:]]


def test_terms_say_where_and_how_often():
    page = Page(1, "Wheat harvest", "The harvests of 1987: harvesting cafe\u0301.", "https://example.org/farm")
    whole = "\n".join(map(composed, (page.title, page.text, page.url)))
    terms = unpack(analyse([Page(0, "Another page"), page]))
    rows = terms.terms[terms.starts[1] :][["start", "length", "kind", "count", "in_title"]].tolist()
    found = {whole[start : start + length]: tuple(rest) for start, length, *rest in rows}
    assert found["Wheat"] == (records.WORD, 1, True) and found["harvest"] == (records.WORD, 3, True)
    assert found["1987"] == (records.NUMBER, 1, False) and found["café"] == (records.WORD, 1, False)
    assert found["farm"] == (records.URL, 1, False) and "The" not in found


def test_what_version_1_stored_still_means_the_same():
    """The figures were printed by that version."""
    assert unpack(analyse([Page(1, "harvests wheat running")])).terms["term"].tolist() == [
        2658926225,
        2543707010,
        2986153765,
    ]
    text = "AT&T's F-16 and the co-operative's Node.js e-mail, it said."
    found = unpack(analyse([Page(1, "U.S. wheat harvest up 12% in 1987", text, "https://example.org/farm")]))
    assert (found.documents["brief"][0], found.terms["term"][-1]) == (12581527884581936633, 2628051098)


def test_common_words_are_less_rare():
    people, wheat, unknown = unpack(analyse([Page(1, "people wheat xqzzyv")])).terms["rarity"].tolist()
    assert people < wheat < unknown


def test_embeddings_meet_across_languages():
    texts = ["Hochwasser an der Elbe", "洪水淹没了村庄", "Die Zinsen steigen wieder", "12 345"]
    documents = unpack(analyse([Page(1, text) for text in texts])).documents
    vectors = documents["embedding"] / records.EMBEDDING_LENGTH
    german, chinese, other, _ = vectors @ read_keywords("floods").embedding / records.EMBEDDING_LENGTH
    assert min(german, chinese) > other + 0.2
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1, 0], abs=0.02)
    assert documents["known"][:3].min() > 0.5 and documents["known"][3] == 0


def test_nothing_and_very_much():
    assert analyse([]) == [] and len(unpack([]).documents) == 0
    empty, repeated, long = analyse([Page(1), Page(2, text="wheat " * 100_000), Page(3, text="ab" * 50_000)])
    assert unpack([empty, repeated, long]).terms[["count", "length"]].tolist() == [(255, 5), (1, 255)]


def test_any_keywords_can_be_read():
    for page in made_up_pages(150, seed=2):
        terms = read_keywords(page.text).terms
        assert (np.diff(terms["word"]) >= 0).all()
        assert len(terms) == 0 or (terms["start"] + terms["length"]).max() <= len(composed(page.text))


def test_a_token_has_the_hash_of_its_folded_spelling():
    tokens = tokenise([page.text for page in made_up_pages(200, seed=3)])
    rows = np.flatnonzero(np.isin(tokens.rows["kind"], (WORD, SPELLING)))
    spelled = spellings(tokens, rows)
    assert hashes_of(spelled).tolist() == tokens.rows["hash"][rows].tolist()
    assert list(map(fold, spelled)) == spelled


def test_a_word_of_a_page_is_found_in_its_analysis_unless_it_is_said_to_be_left_out():
    """Exact queries rely on this to skip pages."""
    for page in made_up_pages(200, seed=4):
        analysis, tokens = unpack(analyse([page])), tokenise([page.text])
        language = analysis.documents["language"][0].decode()
        rows, terms = token_terms(tokens, [language])
        chosen = np.flatnonzero(np.isin(tokens.rows["kind"], (WORD, CODE, CHARACTER, SPELLING)))
        words = spellings(tokens, chosen)
        for row, word, (sought, stop) in zip(chosen, words, word_terms(words, language), strict=True):
            assert stop or set(sought) & set(analysis.terms["term"].tolist()), (word, page)
            assert set(sought) & set(terms[rows == row].tolist()), (word, page)


def test_a_stop_word_meets_only_itself():
    _, terms = token_terms(tokenise(["para"]), ["es"])
    paro, para = word_terms(["paro", "para"], "es")
    assert set(terms.tolist()) & set(para.terms) and not set(terms.tolist()) & set(paro.terms)
