"""Ordinary requests of media and threat analysts, through the library, the command line and HTTP."""

import json
from urllib.parse import unquote

import pytest

from serving import eventually, run
from starsieve import Filter, InvalidInput

MENU = (
    '<nav><ul><li><a href="/cve">CVE-2024-3094</a></li><li><a href="https://evil.example">Partner</a></li></ul></nav>'
    "<article><h1>Tulips</h1><p>{}</p></article>"
).format("Gardeners plant their tulip bulbs in autumn, well before the first frost comes. " * 6)
DOCUMENTS = {
    "opec": {"title": "OPEC cuts crude output", "text": "Ministers agreed to pump less from next month."},
    "olive": {"title": "Olive oil prices soar", "text": "Growers call themselves the OPEC of the kitchen."},
    "merger": {"title": "Two railways agree on a merger", "text": "The larger one acquires its rival for cash."},
    "liverpool": {"title": "Liverpool wins the title", "text": "A merger of talent and luck, said the coach."},
    "fraud": {"text": "The bank was fined for a fraud that lasted years.", "meta": {"Section": " Finance "}},
    "picnic": {"text": "Picnic near the river bank"},
    "dotnet": {"text": "The service was rewritten in .NET last year."},
    "profit": {"text": "Sales rose. Net profit doubled, says example.net."},
    "beacon": {"text": "The implant calls cdn.evil[.]example from 192.0.2.77."},
    "linked": {"html": '<p>Your parcel is held. <a href="https://evil.example/pay">Pay the fee</a> to get it.</p>'},
    "alike": {"text": "It was evil. Example two is not-evil.example, and three is evil.example.org."},
    "xz": {"text": "A backdoor in xz is tracked as CVE-2024-3094."},
    "neighbour": {"text": "A flaw in a plugin is tracked as CVE-2024-3095."},
    "menu": {"html": MENU},
    "krise": {"text": "Die Flüchtlingskrise war das wichtigste Thema der Regierung in München."},
    "war": {"text": "The war has driven many refugees out of the country."},
}
PROFILES = {
    "boolean": ({"keywords": "(oil OR crude) AND OPEC NOT olive"}, {"opec": ["crude", "OPEC"]}),
    "title": ({"keywords": "title:merger"}, {"merger": ["merger"]}),
    "near": ({"keywords": "bank NEAR/5 fraud"}, {"fraud": ["bank", "fraud"]}),
    "wildcard": ({"keywords": "acqui*"}, {"merger": ["acqui*"]}),
    "dotnet": ({"always": [".NET"]}, {"dotnet": [".NET"]}),
    "indicators": (
        {"always": ["evil.example", "192.0.2.0/24"]},
        {"beacon": ["evil.example", "192.0.2.0/24"], "linked": ["evil.example"]},
    ),
    "cve": ({"always": ["CVE-2024-3094"]}, {"xz": ["CVE-2024-3094"]}),
    "compound": ({"query": "Flüchtling Muenchen"}, {"krise": ["Flüchtling", "Muenchen"]}),
    "language": ({"query": "war", "languages": ["en"]}, {"war": ["war"]}),
    "where": ({"query": "bank", "where": {"META.SECTION": "finance"}}, {"fraud": ["bank"]}),
}
STREAM = [{"id": f"query-{name}", **document} for name, document in DOCUMENTS.items()]
GIVEN = [{"id": f"query-{name}", **fields} for name, (fields, _) in PROFILES.items()]
EXPECTED = {
    (f"query-{name}", f"query-{document}"): ("always" if "always" in fields else "query", matches)
    for name, (fields, delivered) in PROFILES.items()
    for document, matches in delivered.items()
}
FAULTY = {"id": "query-faulty", "query": "bank w/5 fraud"}


def outcome(decisions):
    return {(each["profile_id"], each["doc_id"]): (each["reason"], each["why"]["matches"]) for each in decisions}


def test_through_the_library():
    sieve = Filter()
    for profile in GIVEN:
        sieve.put_profile(profile)
    assert {
        (each.profile_id, each.doc_id): (each.reason, each.why.matches) for each in sieve.process(STREAM)
    } == EXPECTED
    verdict = sieve.why_not("query-boolean", "query-olive")
    assert verdict.stage == "query"
    assert "It has `olive`, which is excluded." in str(verdict)
    with pytest.raises(InvalidInput, match=r"character 6.*NEAR/5"):
        sieve.put_profile(FAULTY)


def test_through_the_command_line(tmp_path):
    stream, profiles = tmp_path / "stream.jsonl", tmp_path / "profiles.json"
    stream.write_text("\n".join(map(json.dumps, STREAM)))
    profiles.write_text(json.dumps(GIVEN))
    done = run("filter", stream, "--profiles", profiles, "--format", "jsonl")
    assert outcome(map(json.loads, done.stdout.splitlines())) == EXPECTED, done.stderr
    assert "read as a query" in done.stderr
    refused = run("filter", stream, "--query", FAULTY["query"])
    assert refused.returncode and "character 6" in refused.stderr and "NEAR/5" in refused.stderr


def test_through_http(serve):
    http = serve.http
    answers = [http.put(f"/api/profiles/{profile['id']}", json=profile).raise_for_status() for profile in GIVEN]
    try:
        http.ok("POST", "/api/documents", STREAM)
        eventually(lambda: http.decisions("query-language"))
        assert outcome(each for profile in GIVEN for each in http.decisions(profile["id"])) == EXPECTED
        assert "read as a query" in unquote(answers[0].headers["Starsieve-Notes"])
        assert "read as a query" in str(http.ok("POST", "/api/preview", GIVEN[0]))
        assert "`olive`" in str(http.ok("POST", "/api/profiles/query-boolean/why-not", {"doc_id": "query-olive"}))
        refused = http.put("/api/profiles/query-faulty", json=FAULTY)
        assert refused.is_client_error and "character 6" in refused.text and "NEAR/5" in refused.text
    finally:
        for profile in GIVEN:
            http.ok("DELETE", f"/api/profiles/{profile['id']}")
