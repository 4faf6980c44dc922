import pytest

from starsieve.text.analysis import analyse, read_keywords, unpack
from starsieve.text.pages import Page
from starsieve.text.records import FAMILY, IDENTIFIER, INCIDENTAL


def shared_kinds(keywords, text):
    """Of the keywords' terms that the text has."""
    terms = unpack(analyse([Page(1, text=text)])).terms
    found = set(terms["term"][terms["kind"] != INCIDENTAL].tolist())
    return {kind for term, kind in read_keywords(keywords).terms[["term", "kind"]].tolist() if term in found}


@pytest.mark.parametrize(
    ("keywords", "text"),
    [
        ("CVE-2024-3094", "A backdoor (cve\u20112024\u20113094) was found"),
        ("CVE-2024-3094", "CVE-2024-3094-related attacks"),
        ("APT28", "APT-28 strikes again"),
        ("APT-28", "The anti-APT28 measures"),
        ("APT28", "The group APT 28 is back"),
        ("COVID-19-related", "New COVID-19 cases"),
        ("covid19", "New COVID-19 cases"),
        ("Windows 11", "How to install windows\u00a011 today"),
        ("Windows 11", "It affects Windows 10 and 11"),
        ("windows 11", "Windows 10/11 users"),
        ("Python 3.11", "Python 3.11.4 is out"),
        ("xz 5.6.1", "Avoid xz-5.6.1"),
        ("xz 5.6.1", "Avoid xz v5.6.1"),
        ("Boeing 737", "A Boeing 737-800 landed"),
        ("private 5G networks", "5G is here"),
        ("192.0.2.1", "Traffic from 192.0.2.1."),
        ("iPhone 15", "新款iPhone 15发布"),
    ],
)
def test_an_identifier_meets_its_spellings(keywords, text):
    assert IDENTIFIER in shared_kinds(keywords, text)


@pytest.mark.parametrize(
    ("keywords", "text"),
    [
        ("CVE-2024-3094", "CVE-2024-3095"),
        ("CVE-2024-3094", "CVE-2023-3094 was fixed in 2024"),
        ("APT28", "APT-29 has 28 members"),
        ("H5N1", "H1N1"),
        ("5G", "4G"),
        ("F-16", "F-35"),
        ("192.0.2.1", "192.0.2.10"),
        ("1.2.34", "12.3.4"),
    ],
)
def test_a_neighbour_shares_the_family_and_nothing_else(keywords, text):
    assert shared_kinds(keywords, text) == {FAMILY}


@pytest.mark.parametrize(
    ("keywords", "text"), [("Windows 11", "Windows 7"), ("Python 3.11", "Python 3.12.1"), ("Euro 2024", "Euro 2020")]
)
def test_another_version_has_the_family_without_the_identifier(keywords, text):
    kinds = shared_kinds(keywords, text)
    assert FAMILY in kinds and IDENTIFIER not in kinds


@pytest.mark.parametrize(
    ("keywords", "text"),
    [
        ("Colorado wildfires 2012", "Colorado wildfires 20 miles away"),
        ("Windows 11", "Sales of Windows 5% down"),
        ("Windows 11", "They broke the windows 1,500 times"),
        ("4th quarter", "The 10th quarter"),
    ],
)
def test_an_amount_is_no_version(keywords, text):
    assert FAMILY not in shared_kinds(keywords, text)


def test_an_identifier_is_one_keyword_and_brings_no_embedding():
    found = read_keywords("CVE-2024-3094")
    assert found.terms[["word", "kind"]].tolist() == [(0, IDENTIFIER), (0, FAMILY)]
    assert not found.embedding.any()


@pytest.mark.parametrize(
    ("keywords", "met", "missed"),
    [
        ("nodejs", "A Node.js-based server", "A node in the JS graph"),
        ("Node.js", "We use nodejs", "We use Deno"),
        (".NET", "Microsoft ships .NET today", "Net profit rose"),
        (".net", "Written in ASP.NET", "Net profit rose at example.net"),
        ("net", "Net profit rose", "Microsoft ships .NET today"),
        ("pdf", "Send a .pdf file", "Send a letter"),
        ("AT&T", "AT&T buys a rival", "Look AT the T junction"),
        ("R&D", "More r&d spending", "On the Old Kent Rd"),
        ("IT", "Demand for IT staff grows", "It is what it is"),
        ("IT", "Neue Stellen in der IT-Branche", "BANK SAYS IT WILL PAY"),
        ("WHO", "The WHO warns of measles", "Who warns of measles?"),
        ("US", "The U.S. economy", "The economy"),
        ("C++", "Modern C++ tips", "Modern C and C# tips"),
    ],
)
def test_names_with_punctuation_or_capitals(keywords, met, missed):
    assert shared_kinds(keywords, met) and not shared_kinds(keywords, missed)


@pytest.mark.parametrize("keywords", ["IT jobs", "IT JOBS", "AT&T shares"])
def test_such_a_name_counts_as_a_keyword(keywords):
    assert set(read_keywords(keywords).terms["word"].tolist()) == {0, 1}
