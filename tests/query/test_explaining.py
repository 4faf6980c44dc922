import pytest

from query.asking import conditions, page
from starsieve.query.explaining import Search, explain, highlights

STORY = {
    "title": "Olive oil",
    "text": "The bank says that it has seen no fraud in the price of oil.",
    "url": "https://example.org/a",
    "meta": {"rank": 7, "desk": "Food"},
}


@pytest.mark.parametrize(
    ("fields", "stage", "sentence"),
    [
        ({"query": "oil AND OPEC"}, "query", "It does not have `OPEC`."),
        (
            {"query": "oil (gas OR coal OR exact:Bank)"},
            "query",
            "It does not have `gas`, `coal` or `Bank` in this letter case.",
        ),
        ({"query": "oil NOT (palm OR olive)"}, "query", "It has `olive`, which is excluded."),
        ({"query": "gas OR oil coal"}, "query", "It does not have `gas`, and it does not have `coal`."),
        ({"query": "title:bank"}, "query", "It does not have `bank` in the title."),
        ({"query": "bank NEAR/2 fraud"}, "query", "`bank` is not within 2 words of `fraud`."),
        ({"query": "bank NEAR/2 theft"}, "query", "It does not have `theft`."),
        ({"query": "oil -site:example.org"}, "query", "Its host is `example.org`, which is excluded."),
        (
            {"query": "oil", "must": ["bank", [*"bcdefgh"]]},
            "must",
            "It does not have `b`, `c`, `d`, `e`, `f` or 2 others.",
        ),
        ({"must_not": ["palm", "olive oil"]}, "must_not", "It has `olive oil`, which is excluded."),
        ({"where": {"desk": ["a", "b"]}}, "where", "Its `desk` is `Food`, not `a` or `b`."),
        ({"where": {"rank": {"max": 5}}}, "where", "Its `rank` is `7`, not at most 5."),
        ({"where": {"author": "x"}}, "where", "Its `author` is unknown, not `x`."),
        ({"languages": ["de"]}, "languages", "Its language is `en`, not `de`."),
    ],
)
def test_the_word_or_clause_that_failed_is_named(fields, stage, sentence):
    assert explain(conditions(**fields), page(STORY)) == (stage, sentence)


def test_nothing_is_explained_if_all_conditions_hold():
    assert explain(conditions(query="oil", must=["bank"], always=["absent"]), page(STORY)) is None
    assert explain(conditions(keywords="oil"), page(STORY)) is None


def test_highlights_count_in_the_page_as_it_was_sent():
    title, text = (
        "Cafe\u0301 oils",
        "Un cafe\u0301 de\u0301ja\u0300: olive oil, crude oil at evil[.]example, cafe\u0301.",
    )
    read = conditions(query='café (oil OR "crude oil") NOT (olive AND palm)', always=["evil.example"])
    in_title, in_text = highlights(read, page({"title": title, "text": text}))
    assert [title[start:end] for start, end in in_title] == ["Cafe\u0301", "oils"]
    assert [text[start:end] for start, end in in_text] == [
        "cafe\u0301",
        "oil",
        "crude oil",
        "evil[.]example",
        "cafe\u0301",
    ]


def test_a_search_needs_no_filter():
    pages = [page("oil prices"), page("olive oil"), page("")]
    assert Search("oil -olive").matches(pages) == [True, False, False]
    assert Search(" ").matches(pages) == [True, True, True]
    assert Search("oil").matches([]) == []
