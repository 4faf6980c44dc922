"""How the text in each field is read: as a query, as plain text with a note, or not at all."""

import pytest

from query.asking import conditions, passing
from starsieve import InvalidInput
from starsieve.query.mistakes import InvalidCondition


def refusal(**fields):
    with pytest.raises(InvalidCondition) as caught:
        conditions(**fields)
    return caught.value


@pytest.mark.parametrize(
    ("marked", "hint"),
    [
        ("oil AND ▶(gas OR coal", "add a )"),
        ("oil OR gas▶) AND coal", "add a ("),
        ("oil ▶AND", "after it"),
        ("▶OR oil", "before it"),
        ("oil AND ▶OR gas", "before it"),
        ("oil (▶)", "before it"),
        ('oil ▶"Bank of England', "end the phrase"),
        ("oil ▶title:", "after it"),
        ("▶NOT olive", "what to look for"),
        ("▶-olive -palm", "what to look for"),
        ("oil OR ▶NOT olive", "what to look for"),
        ("oil ▶- olive", "-word"),
        ("oil ▶*", "needs letters"),
        ('oil ▶""', "leave it out"),
        ("bank ▶w/5 fraud", "NEAR/5"),
        ("bank ▶W/s fraud", "NEAR/5"),
        ("bank ▶near/5 fraud", "NEAR/5"),
        ("bank ▶NEAR fraud", "NEAR/5"),
        ("bank ▶NEAR/ fraud", "NEAR/5"),
        ("bank ▶NEAR/x fraud", "NEAR/5"),
        ("bank ▶NEAR/5f fraud", "NEAR/5"),
        ("bank ▶ADJ3 fraud", "NEAR/5"),
        ("bank ▶AROUND(5) fraud", "NEAR/5"),
        ('"bank fraud"▶~5', "NEAR/5"),
        ("colour▶~", "wom?n"),
        ("oil▶^2 gas", "weights"),
        ("bank ▶NEAR/5000 fraud", "use AND"),
        ("a NEAR/1 b ▶NEAR/1 c", "AND (b NEAR/5 c)"),
        ("(central bank) ▶NEAR/5 fraud", "phrase in quotes"),
        ("oil ▶AND/OR gas", "AND, OR and NOT"),
        ("Öl ▶ODER Gas", "AND, OR and NOT"),
        ("石油▶OR天然气", "a space on each side"),
        ("oil ▶author:smith", "meta.NAME"),
        ("oil ▶colour:(red OR blue)", "meta.NAME"),
        ("▶TS=(oil)", "meta.NAME"),
        ("cancer▶[tiab]", "title:"),
        ("▶[oil OR gas] coal", "round brackets"),
        ("oil▶, gas", "OR"),
        ("acqui▶!", "acqui*"),
        ("▶/oil.+/", "regular expressions"),
        ("C▶\\+\\+", "backslash"),
        ("oil lang:▶xx9", "such as en"),
        ("site:▶example.org/news", "without a path"),
        ("oil meta.price:▶>5", "`where`"),
        ("▶192.0.2.0/33", "192.0.2.0/24"),
        ("(" * 64 + "▶" + "(" * 5000 + "oil" + ")" * 5064, "no brackets"),
        ('▶"' + "oil " * 300 + '"', "missing quotation mark"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_refused_with_its_position_and_a_hint(marked, hint):
    error = refusal(query=marked.replace("▶", ""))
    assert (error.field, error.position) == ("query", marked.index("▶"))
    assert hint in error.hint


def test_the_message_shows_the_place():
    with pytest.raises(InvalidInput) as caught:
        conditions(query="oil AND (gas OR coal")
    assert str(caught.value) == (
        "`query`, at character 9 (oil AND ▶(gas OR coal): this bracket is never closed. Hint: add a )."
    )


def test_the_deepest_query_allowed_works():
    query = "oil"
    for _ in range(64):
        query = f"oil OR gas NOT title:({query})"
    assert passing(["oil", "coal"], query=query) == ["oil"]


@pytest.mark.parametrize(
    "keywords",
    [
        *("(oil OR crude) AND OPEC NOT olive", "title:merger", "bank NEAR/5 fraud", "acqui*", "wom?n", "*virus"),
        *("oil -olive", "oil prices NOT olive", "Bank of England OR BoE", "OPEC AND IEA", "oil && gas", "oil | gas"),
        *('"interest rates" -(mortgage OR loan)', "site:example.org oil", "wheat but NOT rice", "CVE-2024-*"),
        *(
            "(NATO OR EU) AND US ARMY",
            "will OR may",
            "+oil +gas",
            "石油 价格 AND 天然气",
            "title: merger",
            "(war in Ukraine OR war on drugs) AND NATO",
            "TITLE:merger",
            "-title:olive oil",
            "oil || gas",
            '-title:"olive oil" crude',
            "crude oil price forecast 2025 site:example.org",
        ),
        "artificial intelligence OR machine learning OR large language models",
    ],
)
def test_keywords_that_plainly_are_a_query_are_taken_as_one(keywords):
    read = conditions(keywords=keywords)
    assert (read.query, read.keywords, read.notes) == (keywords, "", ["The keywords were read as a query."])


@pytest.mark.parametrize(
    "keywords",
    [
        *('News about "quantitative easing" (QE) at the ECB', "NATO EU US IT jobs", "oil and gas or coal", "AT&T"),
        *("Note: what is new in AI?", "wheat - corn - rice", "A* search, 5* hotels", "C++ and .NET", "state-owned"),
        *("https://example.org/watch?v=1", "Title: The Economist", "oil & gas", "Ein- und Ausfuhr", "24/7 support"),
        *("about ~5 tonnes", "-oil prices\n-gas prices", "Quoi?Rien", "**Oil** prices"),
    ],
)
def test_prose_stays_prose(keywords):
    read = conditions(keywords=keywords)
    assert (read.query, read.keywords, read.notes) == ("", keywords, [])


@pytest.mark.parametrize(
    "keywords",
    [
        "Stories about oil, but NOT about olive oil.",
        "I want news on wheat AND corn",
        "housing in Portland, OR",
        *("*really* support >unequivocally< user@example.org", "Subject:foo", "-dash", "wheat *prices*", '||"Now'),
        "MEASUREMENT OF PLASMA TEMPERATURE AND DENSITY",
        "what is *really* going on in the bond market",
    ],
)
def test_prose_with_an_operator_in_it_gets_a_note(keywords):
    read = conditions(keywords=keywords)
    assert (read.query, read.keywords) == ("", keywords)
    assert "read as prose" in read.notes[0]


@pytest.mark.parametrize(
    "keywords",
    [
        "(oil OR crude AND OPEC",
        "bank w/5 fraud",
        "NOT olive",
        "bank NEAR fraud",
        "oil, gas NOT olive",
    ],
)
def test_keywords_that_are_a_faulty_query_are_refused(keywords):
    assert refusal(keywords=keywords).field == "keywords"


def test_keywords_and_query_must_both_hold():
    assert passing(["oil OPEC", "oil", "OPEC"], keywords="oil OR gas", query="opec OR iea") == ["oil OPEC"]


def test_a_list_of_keywords_asks_for_any_of_them():
    assert passing(["acquired", "oil gas", "oil"], keywords=["acqui*", "oil AND gas"]) == ["acquired", "oil gas"]


def test_a_lower_case_operator_is_a_word_with_a_note():
    assert conditions(query="oil or gas").notes == [
        "`or` in the query was read as a word: only capitals are operators."
    ]
    assert conditions(query='"oil or gas" coal').notes == []
    assert "one phrase" in conditions(must_not=["sugar or coffee"]).notes[0]


@pytest.mark.parametrize("entry", ["sugar OR coffee", "sugar | coffee", "sugar||coffee", "(sug* OR coffee)"])
def test_an_entry_with_operators_is_a_query(entry):
    assert passing(["sugar", "coffee", "tea"], must_not=[entry]) == ["tea"]
    assert passing(["sugar", "coffee", "tea"], must=[entry]) == ["sugar", "coffee"]
    assert passing(["sugar", "coffee", "tea"], always=[entry]) == ["sugar", "coffee"]
    assert conditions(must=[entry]).notes == [f"`{entry}` in `must` was read as a query."]


@pytest.mark.parametrize(
    "entry",
    [
        *("sugar, coffee", "sugar,coffee", "sugar; coffee", "糖、咖啡", "sugar / coffee", "sugar\ncoffee"),
        *('"sugar" "coffee"', "a.example, b.example", "10.0.0.1,10.0.0.2", "a.example b.example"),
        *(
            "sugar w/3 coffee",
            "NOT sugar",
            "-sugar",
            "sugar AND",
            "rm -rf",
            "糖OR咖啡",
            "sugar NEAR coffee",
            "Zucker ODER Kaffee",
            "headline:sugar",
            "!?",
        ),
    ],
)
def test_an_entry_that_would_silently_do_nothing_is_refused(entry):
    assert refusal(must_not=["tea", entry]).field == "must_not[1]"


def test_stray_punctuation_is_left_out_with_a_note():
    assert passing(["oil gas", "oil"], query="• oil AND (gas OR ___) ...") == ["oil gas"]
    assert "`...`" in conditions(query="oil ...").notes[0]
    assert "no letters" in str(refusal(query="... OR ___"))


def test_capitals_do_not_hide_an_operator():
    assert passing(["IEA, OPEC", "OPEC"], must=["OPEC AND IEA"]) == ["IEA, OPEC"]
    assert passing(["APT28", "APT28 APT29"], must=["APT28 NOT APT29"]) == ["APT28"]
    assert "`NOT` is no operator" in conditions(must_not=["DO NOT REPLY"]).notes[0]


def test_a_language_that_is_never_identified_gets_a_note():
    assert conditions(languages=["de"], query="lang:fr").notes == []
    assert "`haw`" in conditions(query="lang:haw").notes[0]


def test_a_watched_entry_has_no_and():
    assert "`query`" in refusal(always=["sugar AND coffee"]).hint


@pytest.mark.parametrize(
    "entry",
    [
        *("Apple, Inc.", "Washington, D.C.", "1,3-butadiene", "1,000", "TCP/IP", "Yahoo!", "OR", "Who is it?"),
        *(
            "MARKS AND SPENCER",
            "DO NOT REPLY",
            "A* search",
            '"rm -rf"',
            "Why? Because",
            'Dwayne "The Rock" Johnson',
            '"Paris, Texas"',
            "“sugar OR coffee”",
            "Alphabet (Google)",
        ),
    ],
)
def test_names_with_punctuation_stay_names(entry):
    assert passing([f"On {entry} today", "sugar, Spencer marks"], always=[entry]) == [f"On {entry} today"]


def test_stored_profiles_keep_opening():
    fields = {"keywords": "oil AND", "must_not": ["sugar, coffee"], "where": {"host": "a b", "n": {"min": 2, "max": 1}}}
    read = conditions(lenient=True, **fields)
    assert (read.keywords, read.query, len(read.notes)) == ("oil AND", "", 2)
    assert passing(["sugar coffee", "sugar"], lenient=True, must_not=["sugar, coffee"]) == ["sugar"]
