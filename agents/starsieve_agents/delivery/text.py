"""A document's words and address, made fit to stand in a header, a line of chat or a page."""

import re
from urllib.parse import quote, urlsplit

from starsieve.messages import Decision

HEADLINE_CHARACTERS = 200
CUT_CHARACTERS = 190  # a shorter snippet reaches the end of its text
# Controls, what XML cannot carry, and the marks that turn the rest of a line round.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def one_line(text: str, most: int | None = None) -> str:
    line = " ".join(UNPRINTABLE.sub(" ", text).split())
    return line if most is None or len(line) <= most else line[: most - 1].rstrip() + "…"


def headline(decision: Decision) -> str:
    return one_line(decision.title or decision.snippet or str(decision.doc_id), HEADLINE_CHARACTERS)


def link_of(url: str | None) -> str | None:
    """Only a web address, and with no character that could end a link in any markup."""
    try:
        parts = urlsplit((url or "").strip())
        if parts.scheme in ("http", "https") and parts.hostname:
            return quote(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), safe="%/:?#&=+,;~$")
    except ValueError:
        pass
    return None


def site_of(url: str | None) -> str | None:
    link = link_of(url)
    return link and (urlsplit(link).hostname or "").removeprefix("www.")


def publisher(decision: Decision) -> str | None:
    feed = (decision.meta or {}).get("feed")
    return one_line(feed, 60) if isinstance(feed, str) else site_of(decision.url)


def excerpt(decision: Decision) -> str:
    """The snippet, with an ellipsis where it was cut. It is empty if it only repeats the headline."""
    text = one_line(decision.snippet)
    if not decision.title or one_line(decision.title).startswith(text):
        return ""
    return "…" * text[:1].islower() + text + "…" * (len(text) > CUT_CHARACTERS and text[-1] not in ".!?。")


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
