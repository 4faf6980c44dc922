"""Names and indicators, as entries of a watch list and in a query."""

import pytest

from query.asking import findings, passing

SHA = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
CASES = [
    (".NET", ["in .NET 8", "(.net)", "ASP.NET Core"], ["net profit", "It rose. Net profit", "rose.Net", "example.net"]),
    ("C++", ["c++ code", "C++20"], ["C code", "C#", "C+"]),
    ("C#", ["in C#."], ["in C."]),
    ("Disney+", ["on Disney+ now"], ["Disney films"]),
    ("AT&T", ["AT&T's", "at&t"], ["at T", "at t-mobile"]),
    ("S&P 500", ["the S&P 500 fell"], ["S P 500", "S&P 5000"]),
    ("Johnson & Johnson", ["Johnson & Johnson", "Johnson&Johnson", "Johnson and Johnson"], ["Johnson"]),
    ("U.S.", ["the U.S. said", "the US said"], ["give us", "u s"]),
    ("O'Brien", ["O’Brien's", "OBrien"], ["o, Brien"]),
    ("Coca-Cola", ["coca cola", "CocaCola", "Coca‑Cola"], ["coca, cola"]),
    ("APT28", ["APT-28", "apt28", "APT 28", "APT-28-linked"], ["APT29", "APT280", "APT-2", "apt. 28"]),
    ("APT-28", ["APT28", "APT_28"], ["APT-29", "APT"]),
    ("F16", ["an F-16"], ["f 16"]),
    ("nodejs", ["Node.js", "NodeJS"], ["node. JS"]),
    ("Node.js", ["nodejs", "node.js."], ["a node. JS is", "node js"]),
    ("cmd.exe", ["C:\\Windows\\CMD.EXE", "cmd[.]exe"], ["cmd exe"]),
    ("C:\\Windows\\Temp", ["in c:\\windows\\temp\\a"], ["C Windows Temp"]),
    ("/etc/passwd", ["cat /etc/passwd", "../etc/passwd"], ["etc passwd"]),
    ("CVE-2024-3094", ["(cve-2024-3094)", "CVE–2024–3094."], ["CVE-2024-3095", "CVE-2024-30945", "CVE-2023-3094"]),
    ("Windows 11", ["windows 11.", "Windows11"], ["Windows 7", "Windows 110"]),
    ("GPT-4", ["GPT-4.", "GPT4"], ["GPT-4.5", "GPT-4o"]),
    ("5.6.1", ["xz 5.6.1.", "xz-5.6.1", "v5.6.1"], ["5.6.10", "15.6.1", "5.6.1.2", "4.5.6.1", "5 6 1", "5-6-1"]),
    ("T1059", ["T1059.001"], ["T10590"]),
    (f"sha256:{SHA}", [SHA], ["sha256"]),
    ("<bob@evil.example>", ["bob[at]evil.example"], ["bob@evil.example.org"]),
    ("#oil", ["#Oil!", "＃oil"], ["oil", "#oilprice", "#oil_price"]),
    ("@acme", ["cc @ACME."], ["acme", "me@acme.com", "@acme_help"]),
    ("$AAPL", ["buy $aapl"], ["AAPL"]),
    (SHA, [f"sha256:{SHA.upper()}"], [SHA[:-1], SHA + "0"]),
    ("München", ["Muenchen", "MUNCHEN", "Mu\u0308nchen"], ["Mönchen"]),
    ("Bayern Muenchen", ["Bayern München"], ["Bayern"]),
    ("poet", ["poet"], ["pot"]),
    ("boeuf", ["bœuf"], ["oeuf"]),
    ("اسعار النفط", ["أسعار النفط"], ["أسعار"]),
    ("张伟", ["记者张伟报道"], ["紧张，伟大"]),
    ("iPhone手机", ["买iPhone手机", "iPhone 手机"], ["手机"]),
    (
        "evil.example",
        [
            *("EVIL.example.", "cdn.evil.example/x", "evil[.]example", "evil[dot]example", "evil (dot) example"),
            *("hxxps://evil[.]example:8080", "bob@evil.example", "访问evil.example获取", "an evil.example-based host"),
            *("_evil.example_", "https://t.example/?u=https%3A%2F%2Fevil.example", "evil\\.example"),
        ],
        [
            *("It was evil. Example two", "not-evil.example", "evil.example.org", "evil example", "evil-example"),
            *("evilexample", "devil.example", "evil.examples", "evil.example-cdn.org", "évil.example"),
            *("evil[.]example[.]org", "evil.example@good.org", {"text": "x", "url": "https://evil.example/"}),
        ],
    ),
    ("hxxp://evil[.]example/", ["evil.example"], ["good.example"]),
    ("*.evil.example", ["a.evil.example"], ["evil.example"]),
    ("t.co", ["https://t.co/x"], ["TCO", "at.co"]),
    ("bücher.example", ["xn--bcher-kva.example", "BÜCHER.example"], ["bucher.example"]),
    ("evil.example/pay", ["https://www.evil.example/pay/now", "(evil.example/pay)."], ["evil.example/payroll"]),
    ("bob@evil.example", ["<Bob@Evil.example>", "bob[at]evil[.]example"], ["jim.bob@evil.example", "evil.example"]),
    ("@evil.example", ["bob@evil.example"], ["evil.example"]),
    (
        "10.0.0.1",
        ["10.0.0.1:80", "10[.]0[.]0[.]1", "010.0.0.001.", "访问10.0.0.1获取"],
        ["10.0.0.10", "110.0.0.1", "10.0.0.1.5"],
    ),
    ("10.0.0.1:443", ["at 10.0.0.1:443."], ["10.0.0.1", "10.0.0.1:4433"]),
    ("192.0.2.0/24", ["192.0.2.255", "192.0.2[.]7", "::ffff:192.0.2.1"], ["192.0.3.1", "192.0.2.256", "192.0.2"]),
    ("192.0.2.*", ["192.0.2.9"], ["192.0.20.9"]),
    ("192.0.2.10-192.0.2.20", ["192.0.2.10", "1.1.1.1-192.0.2.20"], ["192.0.2.9", "192.0.2.21"]),
    ("2001:db8::1", ["2001:0DB8:0:0:0:0:0:0001", "[2001:db8::1]:443", "ip:2001:db8::1."], ["2001:db8::10", "12:30:01"]),
    ("2001:db8::/32", ["2001:db8:ffff::9", "2001[:]db8[:][:]1"], ["2001:db9::1"]),
]


@pytest.mark.parametrize(("entry", "matching", "others"), CASES, ids=[case[0] for case in CASES])
def test_a_name_is_found_in_all_its_spellings_and_no_others(entry, matching, others):
    assert passing(matching + others, always=[entry]) == matching
    assert passing(matching + others, must_not=[entry]) == others
    assert passing(matching + others, query=f'"{entry}"' if " " in entry else entry) == matching


def test_a_domain_is_found_in_the_address_of_a_link():
    linking = {"html": '<p>Your parcel is waiting. <a href="https://pay.evil.example/a">Pay here</a> to get it.</p>'}
    found = findings([linking, {"html": '<a href="https://evil.example.org">Pay</a>'}], always=["evil.example"])
    matches, spans = found.matches(found.watched)
    assert (found.watched.tolist(), matches, spans.tolist()) == ([0], [["evil.example"]], [[-1, -1]])


def test_the_place_of_a_defanged_name_is_that_in_the_text():
    text = "a[.]example and b [dot] evil(.)example, too"
    found = findings([text], always=["evil.example"])
    [(start, end)] = found.matches(found.watched)[1]
    assert f"\n{text}"[start:end] == "b [dot] evil(.)example"


@pytest.mark.parametrize("entry", ["evil.example", "evil.example/a", "192.0.2.0/24", "*a*a*a*b", "a NEAR/5 z"])
def test_long_runs_of_one_character_are_read_to_their_end(entry):
    """Any step that is quadratic would take hours on these."""
    ending = " evil.example/a 192.0.2.1 aaab a z"
    texts = [f"{start}{piece * 300_000}.-{ending}" for start, piece in (("a.", "a"), ("", "a."), ("", ":"), ("", "1"))]
    assert findings(texts, always=[entry]).watched.tolist() == [i << 32 for i in range(4)]


def test_a_long_watch_list():
    entries = [each for i in range(2500) for each in (f"h{i}.example", f"10.{i % 256}.{i // 256}.0/24", f"Firm {i}x")]
    found = findings(["Firm 7x at h2499.example and 10.3.1.9", "Firm 7 at h2500.example"], always=entries)
    assert found.watched.tolist() == [0]
    assert found.matches(found.watched)[0] == [["Firm 7x", "10.3.1.0/24", "h2499.example"]]
