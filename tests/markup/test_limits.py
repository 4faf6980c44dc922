"""Small pages that are dear to parse. They run in a child process, so that a failure cannot exhaust the machine."""

import json
import subprocess
import sys

from starsieve.text.pages import accept

CHILD = """
import json, resource
from starsieve.errors import InvalidInput
from starsieve.text.pages import accept

resource.setrlimit(resource.RLIMIT_DATA, (500 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
pages = {
    "reopened fonts": "".join(f"<p><font size={n}>x" for n in range(2000)),
    "many reopened fonts": "<p>" + "".join(f"<font size={n}>" for n in range(500)) + "<p>x" * 60_000,
    "unclosed bold": "<b>x" * 200_000,
    "unclosed blocks": "<div>x" * 20_000,
    "many attributes": "<p " + " ".join(f"a{n}=1" for n in range(100_000)) + ">x",
    "a long address, reopened": '<p><a href="' + "y" * 200_000 + '">' + "<p>x" * 40_000,
    "a shorter address, reopened": '<p><a href="' + "y" * 10_000 + '">' + "<p>x" * 1000,
    "a long style, reopened": '<p><b style="' + "; " * 100_000 + '">' + "<p>x" * 40_000,
    "nested wrappers": "<div class=has-nav>" * 500 + "word " * 100_000,
    "nested links": "<a href=x><table><td>" * 120 + "word " * 100_000,
    "too many tags": "<p>x" * 1_000_001,
}
outcomes = {}
for name, html in pages.items():
    try:
        outcomes[name] = accept({"html": html}).text.count("x")
    except InvalidInput as error:
        outcomes[name] = str(error)
print(json.dumps(outcomes))
"""


def test_a_page_is_read_whole_or_refused_within_bounds_of_memory_and_time():
    child = subprocess.run([sys.executable, "-c", CHILD], capture_output=True, text=True, timeout=120)
    assert child.returncode == 0, child.stderr
    repeats = "`html` has unclosed or nested tags that repeat it more than 20 times over"
    assert json.loads(child.stdout) == {
        "reopened fonts": 2000,
        "many reopened fonts": 60_000,
        "unclosed bold": 200_000,
        "unclosed blocks": 20_000,
        "many attributes": 1,
        "a long address, reopened": repeats,
        "a shorter address, reopened": repeats,
        "a long style, reopened": repeats,
        "nested wrappers": repeats,
        "nested links": repeats,
        "too many tags": "`html` has 1,000,001 tags; the limit is 1,000,000",
    }


def test_a_long_old_page_that_closes_nothing_is_read():
    rows = "".join(f"<li><font size=2><b><a href=/paper{n}.ps>Paper {n}<br><i>by someone" for n in range(3000))
    assert accept({"html": f"<ul>{rows}"}).text.count("by someone") == 3000
