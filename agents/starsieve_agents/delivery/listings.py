"""Past decisions for a spreadsheet and for a feed reader."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

from starsieve_agents.delivery.spreadsheet import csv_pieces
from starsieve_agents.delivery.text import headline, link_of, one_line
from starsieve_agents.pipeline.history.search import Found

ATOM = "application/atom+xml"
COLUMNS = (
    *("time", "profile_id", "title", "url", "snippet", "score", "relevant", "reason", "terms", "language"),
    *("doc_id", "duplicate_of", "id", "decided"),
)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def as_csv(found: Iterable[Found]) -> Iterator[bytes]:
    return csv_pieces(COLUMNS, map(_row, found))


def _row(found: Found) -> list[object]:
    one = found.decision
    return [
        *(_utc(found.moment), one.profile_id, one.title, one.url, one.snippet, one.score, one.relevant, one.reason),
        *(one.why.terms, one.language, one.doc_id, one.duplicate_of, one.id, _utc(found.item.time)),
    ]


def as_atom(name: str, url: str, found: Iterable[Found]) -> bytes:
    """Only deliveries are entries. All text is of type `text`, which a reader does not take for markup."""
    delivered = [one for one in found if one.decision.relevant]
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = _utc(max((one.item.time or one.moment or 0 for one in delivered), default=0)) or _utc(1)
    _add(feed, id=f"urn:starsieve:profile:{quote(name, safe='')}", title=f"starsieve: {name}", updated=updated)
    _add(SubElement(feed, "author"), name="starsieve")
    SubElement(feed, "link", rel="self", href=one_line(url))
    for one in delivered:
        decision, entry = one.decision, SubElement(feed, "entry")
        _add(entry, id=f"urn:starsieve:decision:{decision.id}", title=headline(decision), content=decision.snippet)
        _add(entry, published=_utc(one.moment), updated=_utc(one.item.time or one.moment) or updated)
        SubElement(entry, "category", term=one_line(decision.profile_id))
        if link := link_of(decision.url):
            SubElement(entry, "link", href=link)
    return bytes(tostring(feed, "utf-8", xml_declaration=True))


def _add(parent: Element, **texts: str | None) -> None:
    for name, text in texts.items():
        if text is not None:
            SubElement(parent, name).text = one_line(text)


def _utc(moment: float | None) -> str | None:
    try:
        return (EPOCH + timedelta(seconds=int(moment))).isoformat().replace("+00:00", "Z") if moment else None
    except OverflowError:
        return None
