import shutil
from contextlib import closing
from pathlib import Path

import pytest

from ops.local_site import MODIFIED, Site, rss
from starsieve.errors import UnreadableState
from starsieve.text.pages import accept
from starsieve_agents.cli.output.problems import ToldProblems as Problems
from starsieve_agents.sources.feeds.entries import feed_documents
from starsieve_agents.sources.feeds.polling import Poller, load_state

ATOM = b"""<feed xmlns="http://www.w3.org/2005/Atom"><title>Farm news</title>
<entry><id>tag:b</id><title type="html">&lt;b&gt;Corn&lt;/b&gt; &amp;amp; oats</title><link href="/b"/>
<updated>2024-03-02T10:00:00+01:00</updated><summary>Short</summary><category term="grain"/>
<content type="html">&lt;p&gt;The whole story&lt;/p&gt;</content></entry>
<entry><id>tag:a</id><title>1 &lt; 2</title><updated>2024-03-01T00:00:00Z</updated><summary>a &lt;b</summary></entry>
</feed>"""


@pytest.fixture
def site():
    with Site({"/feed.xml": rss((2, "Wheat"), (1, "Rain"))}) as site:
        yield site


def titles(poller, url):
    with poller.news(url) as records:
        return [record.page.title for record in records]


def test_atom_entries_become_documents_oldest_first():
    old, new = map(accept, feed_documents(ATOM, "https://example.org/feed"))
    assert (old.id, old.title, old.text) == ("tag:a", "1 < 2", "a <b")
    assert (new.title, new.text, new.url) == ("Corn & oats", "The whole story", "https://example.org/b")
    assert (new.time, new.meta) == ("2024-03-02T09:00:00+00:00", {"feed": "Farm news", "tags": ["grain"]})


def test_two_feeds_may_number_their_entries_alike():
    feeds = ("https://example.org/a.xml", "https://example.org/b.xml", "https://example.net/a.xml")
    assert len({feed_documents(rss((1, "Rain")).encode(), url)[0]["id"] for url in feeds}) == 3


def test_polls_are_conditional_and_give_only_what_is_new_or_changed(site):
    url = f"{site.url}/feed.xml"
    with closing(Poller(Problems())) as poller:
        assert titles(poller, url) == ["Rain", "Wheat"]
        assert titles(poller, url) == []
        site.pages["/feed.xml"] = rss((3, "Barley"), (2, "Wheat, corrected"))
        assert titles(poller, url) == ["Wheat, corrected", "Barley"]
        site.pages["/feed.xml"] = rss((3, "Barley"), (1, "Rain"))
        assert titles(poller, url) == []
    assert site.requests == [(200, None), (304, MODIFIED), (200, MODIFIED), (200, MODIFIED)]


def test_entries_count_as_sent_only_once_they_are(site, tmp_path):
    url, state = f"{site.url}/feed.xml?key=private", tmp_path / "state.json"
    with closing(Poller(Problems(), state)) as poller:
        with pytest.raises(ConnectionError), poller.news(url):
            raise ConnectionError
        assert titles(poller, url) == ["Rain", "Wheat"]
    site.pages["/feed.xml"] = rss((3, "Barley"), (2, "Wheat"), (1, "Rain"))
    with closing(Poller(Problems(), state)) as later:
        assert titles(later, url) == ["Barley"]
    assert "private" not in state.read_text()


@pytest.mark.parametrize(("path", "cause"), [("/gone.xml", "answered 404"), ("/page", "not an RSS or Atom feed")])
def test_a_broken_feed_is_reported_without_its_key(site, capsys, path, cause):
    site.pages["/page"] = "<html><p>Hello"
    with closing(Poller(Problems())) as poller:
        assert titles(poller, f"{site.url}{path}?key=private") == []
    said = capsys.readouterr().err
    assert cause in said and "private" not in said


def test_saved_state_opens_unless_it_is_from_a_later_version(tmp_path):
    saved = Path(shutil.copy(Path(__file__).parent / "fixtures/feed-state-1.json", tmp_path))
    (seen,) = load_state(saved).feeds.values()
    assert seen.conditions == {"if-none-match": '"1"'} and len(seen.entries) == 1
    saved.write_text(saved.read_text().replace('"version":1', '"version":2'))
    with pytest.raises(UnreadableState, match="later version"):
        load_state(saved)
