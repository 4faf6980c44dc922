"""Lists of feeds in OPML, the format in which feed readers exchange them."""

import re
from collections.abc import Iterable
from xml.etree import ElementTree

from starsieve.errors import InvalidInput
from starsieve_agents.sources.feeds.entries import feed_text

BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")  # many readers export them so
NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def read_opml(content: bytes) -> list[tuple[str, str | None]]:
    """The address and title of each feed, whatever folder it is in."""
    text = NOT_XML.sub("", feed_text(content)).lstrip("\ufeff \t\r\n")
    try:
        root = ElementTree.fromstring(BARE_AMPERSAND.sub("&amp;", text))
    except ElementTree.ParseError as error:
        raise InvalidInput(f"this is not valid OPML: {error}") from None
    outlines = ({name.lower(): value.strip() for name, value in one.attrib.items()} for one in root.iter())
    if feeds := [(one["xmlurl"], one.get("title") or one.get("text")) for one in outlines if one.get("xmlurl")]:
        return feeds
    raise InvalidInput("the file lists no feed: in OPML, each is an <outline> with an xmlUrl")


def write_opml(feeds: Iterable[tuple[str, str | None]]) -> bytes:
    root = ElementTree.Element("opml", version="2.0")
    ElementTree.SubElement(ElementTree.SubElement(root, "head"), "title").text = "starsieve sources"
    body = ElementTree.SubElement(root, "body")
    for url, title in feeds:
        ElementTree.SubElement(body, "outline", type="rss", text=NOT_XML.sub("", title or url), xmlUrl=url)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"
