"""Bytes to text, as a browser does it."""

import re

import turbohtml
from turbohtml.detect import detect

from starsieve.errors import InvalidInput

CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")


def decode(data: bytes, declared: str | None = None) -> str:
    """By the byte-order mark, else the `declared` label, else the page's `<meta>`, else the bytes themselves.

    Raises InvalidInput for a label that means nothing, and for bytes that are no text.

    >>> decode(b"<p>R\\xe9colte de bl\\xe9")
    '<p>Récolte de blé'
    """
    try:
        encoding = turbohtml.parse(data[:4], encoding=declared).encoding if declared else detect(data).encoding
    except LookupError:
        raise InvalidInput(f"{declared!r} is not an encoding of the web") from None
    return as_text(data.decode(f"whatwg-{encoding or 'utf-8'}").removeprefix("\ufeff"))


def as_text(text: str) -> str:
    """Raises InvalidInput if it has the control characters of a picture, an archive or the like."""
    if any(len(CONTROL.findall(start)) > len(start) / 16 for start in (text[:32], text[:1024])):
        raise InvalidInput("this is not text, but a picture, a program or the like")
    return text
