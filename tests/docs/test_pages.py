import re
from contextlib import closing

import pytest

from docs.output import agrees
from docs.runner import ROOT, Session, blocks_of
from ops.local_site import Site, rss
from programs import program

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SITE = {
    "/feed.xml": rss((2, "Wheat harvest beats forecasts"), (1, "Rain delays sowing")),
    "/index.html": '<title>Farm news</title><a href="/wheat.html">Wheat</a> <a href="/rain.html">Rain</a>',
    "/wheat.html": "<title>Wheat harvest beats forecasts</title><p>Growers report the largest wheat crop in years.",
    "/rain.html": "<title>Rain delays sowing</title><p>Fields are too wet for sowing barley.",
}
SITE["/"] = SITE["/index.html"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_command_on_the_page_works(page, tmp_path, prefix, kafka, redis_server):
    blocks = blocks_of(page)
    for name in ("kcat", "curl", "jq"):
        if any(block.language == "sh" and name in block.text for block in blocks):
            program(name)
    with Site(SITE) as site, closing(Session(tmp_path, prefix, kafka, redis_server, site)) as session:
        session.play(blocks)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```sh\ntest $WORD = wheat\nstarsieve no-such-command | cat\n```", "No such command"),
        ("```sh\ntest -t 1\necho $WORD\n```\n\n```text output\ncorn\n```", "shows.corn.*prints.wheat"),
    ],
    ids=["command", "output"],
)
def test_a_mistake_is_noticed(text, complaint, tmp_path, prefix, kafka, redis_server):
    page = tmp_path / "page.md"
    page.write_text(f"```sh\nexport WORD=wheat\n```\n\n{text}\n")
    with (
        Site({}) as site,
        closing(Session(tmp_path, prefix, kafka, redis_server, site)) as session,
        pytest.raises(AssertionError, match=rf"(?s)page.md:5.*{complaint}"),
    ):
        session.play(blocks_of(page))


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        ("id  title\n─────────\n7   Rain", " id title \n ─── \n\n 7 Rain ", True),
        ("grain  …  Rain", "grain 0.52 Rain", True),
        ("grain  …  Rain", "grain 0.52 Hail\ngrain 0.40 Rain", False),
        ("Rain", "Rain\nHail", False),
        ("Rain\nHail", "Hail\nRain", False),
    ],
)
def test_output_may_differ_only_in_layout_and_in_what_is_left_out(shown, printed, same):
    assert agrees(shown, printed) == same


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings_that_exist(page):
    broken = []
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


def anchors_of(page):
    """As GitHub names them."""
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
