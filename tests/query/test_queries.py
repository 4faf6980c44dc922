import numpy as np
import pytest

from query.asking import conditions, findings, passing

CASES = [
    ("oil", ["Oil!", "oils", {"title": "OIL"}], ["soil", {"text": "gas", "url": "https://example.org/oil"}]),
    ("oil prices", ["The price of oil is up"], ["oil", "prices"]),
    ("(oil OR crude) AND OPEC NOT olive", ["OPEC cuts crude", "Opec oil"], ["Olive oil prices soar", "OPEC olive oil"]),
    ("wheat OR oil gas NOT shale", ["wheat shale", "oil gas"], ["oil", "oil gas shale"]),
    ("oil -olive -(palm OR rape)", ["oil"], ["olive oil", "palm oil", "oil of rape"]),
    ("oil AND NOT olive", ["oil"], ["olive oil"]),
    ("oil (gas OR NOT olive)", ["oil", "olive oil gas"], ["olive oil"]),
    ("oil && (gas || coal) && !olive", ["oil coal"], ["oil", "olive oil gas"]),
    ("+oil +gas|coal", ["oil gas", "coal"], ["oil"]),
    ("oil & gas", ["gas and oil"], ["oil"]),
    ("war and peace", ["War and Peace"], ["war, peace"]),
    ("will AND may", ["May and Will were in the house"], ["They will be in the house"]),
    ('"to be or not to be"', ["To be, or not to be"], ["not to be or to be"]),
    ('"Bank of England"', ["the BANK of\n England's rate"], ["Banks of England", "England, Bank of"]),
    ('"Bank of England"', [{"title": "Bank of England"}], [{"title": "Bank of", "text": "England"}]),
    ("“Société Générale”", ["societe generale"], ["générale société"]),
    ("„Deutsche Bank“ OR «La Poste» OR 'Lloyds Bank'", ["Deutsche Bank", "la poste", "Lloyds Bank"], ["Bank Lloyds"]),
    ('"oil AND gas"', ["oil and gas"], ["gas and oil"]),
    ('"Who is there?"', ["who is there"], ["who is theres"]),
    ("acqui*", ["Acquires", "an acquisition", "acqui"], ["reacquired"]),
    ("wom?n", ["woman", "Women"], ["womn", "womaan", "womens"]),
    ("*virus", ["coronavirus", "virus"], ["viruses"]),
    ("*corona*", ["anticoronavirus"], ["coron"]),
    ("caf* thé*", ["CAFÉS, theatres"], ["cafés"]),
    ("Flücht*", ["Flüchtlinge", "Fluechtlinge"], ["Fluch"]),
    ("10.0.*", ["10.0.3.4"], ["10.1.0"]),
    ("Flüchtling NEAR/3 Regierung", ["Die Flüchtlingskrise ist für die Regierung schwer"], ["Die Regierung"]),
    ("paro", ["Sube el paro en la región"], ["Es un regalo para la madre de los niños"]),
    (
        "paro NEAR/9 madre",
        ["El paro de la madre"],
        ["El paro. Es un regalo muy bonito y muy caro que es de los niños para la madre"],
    ),
    ('"interest rate*"', ["interest rates"], ["rates of interest"]),
    ('"bank * england"', ["Bank of England"], ["Bank England", "Bank of New England"]),
    ("CVE-2024-*", ["CVE-2024-3094"], ["CVE-2023-3094", "CVE 2024"]),
    ("bank NEAR/2 fraud", ["banks deny any fraud", "fraud at the bank"], ["bank said it saw fraud", "near the bank"]),
    ("bank NEAR/0 fraud", ["bank fraud"], ["bank of fraud", {"title": "bank", "text": "fraud"}]),
    ("bank NEAR/1 fraud", ["bank state-owned fraud", "bank U.S. fraud"], ["bank state owned fraud"]),
    ("bank NEAR/3 bank", ["bank to bank"], ["one bank"]),
    ('("central bank" OR fed) NEAR/1 (cut* OR hike)', ["central bank rate cuts", "hikes by Fed"], ["bank cuts"]),
    ("evil.example NEAR/1 phishing", ["phishing at cdn.evil[.]example"], ["evil.example is not for phishing"]),
    ("oil NOT olive NEAR/0 oil", ["oil and an olive"], ["olive oil"]),
    ("exact:IT", ["IT jobs"], ["It is", "it"]),
    ('exact:"Apple Watch"', ["an Apple Watch"], ["an apple watch", "Apple watch", "Apple Watches"]),
    ("exact:(Shell OR Appl*)", ["Shell", "Apples"], ["shell", "apples", "APPLE"]),
    ("title:merger", [{"title": "Mergers ahead"}], ["merger", "Liverpool wins the title"]),
    ('Title:(oil OR "gas price")', [{"title": "Gas price", "text": "x"}], [{"title": "Gas", "text": "gas price oil"}]),
    ("oil -title:olive", [{"title": "Oil", "text": "olive"}], [{"title": "Olive", "text": "oil"}]),
    ("title:exact:IT", [{"title": "IT"}], [{"title": "it", "text": "IT"}]),
    ("title:(bank NEAR/1 fraud)", [{"title": "Bank fraud"}], [{"title": "Bank", "text": "bank fraud"}]),
    (
        "site:Example.org",
        [{"text": "x", "url": "https://news.example.org/a"}],
        [{"text": "example.org", "url": "https://notexample.org"}],
    ),
    ("oil lang:(de OR French)", [{"text": "oil", "language": "de-AT"}], [{"text": "oil", "language": "en"}]),
    ('meta.source:"The Wire"', [{"text": "x", "meta": {"Source": " the wire"}}], [{"text": "The Wire", "meta": {}}]),
    ("cyber-attack", ["cyber attacks", "Cyber-attacks", "a cyberattack"], ["attack on cyber"]),
    ("石油 AND 价格", ["今天石油的价格上涨"], ["石头，油的价格", "岩石，油价格"]),
    ("北京*", ["在北京市"], ["东北"]),
    ("石油 NEAR/1 价格", ["石油期货价格"], ["石油公司今天宣布价格"]),
    ("น้ำมัน", ["ราคาน้ำมันขึ้น"], ["ราคาน้ำขึ้น"]),
    ("2001:db8::1 OR https://evil.example/a?b=c", ["2001:DB8:0::1", "evil.example/a?b=c&d"], ["evil.example/a"]),
    ("🔥 sale", ["sale🔥"], ["sale"]),
]


@pytest.mark.parametrize(("query", "matching", "others"), CASES, ids=[case[0] for case in CASES])
def test_what_a_query_matches(query, matching, others):
    assert passing(matching + others, query=query) == matching


def test_matches_lists_all_that_was_found_and_the_place_of_the_first():
    documents = [{"title": "Rates", "text": "The Bank of England acquires oil at evil.example"}, "nothing"]
    query = '(oil OR gas OR "Bank of England") acqui* NOT (olive AND rates)'
    found = findings(documents, query=query, always=["evil[.]example", "absent"])
    matches, spans = found.matches(np.array([0, 1 << 32, 7]))
    assert matches == [["evil[.]example", "oil", "Bank of England", "acqui*"], [], []]
    assert spans.tolist() == [[10, 25], [-1, -1], [-1, -1]]


def test_wanted_words_leave_out_what_is_excluded():
    read = conditions(query='("crude oil" OR acqui*) bank NEAR/2 fraud NOT olive site:example.org')
    assert read.wanted_words.split("\n") == ["crude oil", "acqui", "bank", "fraud"]


def test_what_reads_the_text():
    assert not conditions(keywords="oil")
    assert not conditions(query="site:example.org", where={"a": 1}, languages=["de"]).reads_text
    assert conditions(must_not=["oil"]).reads_text


def test_thousands_of_alternatives():
    words = ["".join("bcdfghklmn"[int(digit)] + "a" for digit in str(i)) + "x" for i in range(5000)]
    found = findings([f"oil {words[17]} {words[4999]}", "oil", words[3]], query=f"oil AND ({' OR '.join(words)})")
    assert found.queried.tolist() == [0]
    assert found.matches(found.queried)[0] == [["oil", words[17], words[4999]]]
