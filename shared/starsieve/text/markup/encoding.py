"""Bytes to text, as a browser does it."""

import turbohtml
import turbohtml.detect  # registers the codecs of the Encoding Standard

from starsieve.errors import InvalidInput


def decode(data: bytes, declared: str | None = None) -> str:
    """By the byte-order mark, else the `declared` label, else the page's `<meta>`, else the bytes themselves.

    >>> decode(b"<p>R\\xe9colte de bl\\xe9")
    '<p>Récolte de blé'
    """
    try:
        encoding = turbohtml.parse(data, encoding=declared, detect_encoding=True, positions=False).encoding
    except LookupError:
        raise InvalidInput(f"{declared!r} is not an encoding of the web") from None
    return data.decode(f"whatwg-{encoding}").removeprefix("\ufeff")
