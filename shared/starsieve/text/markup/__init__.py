"""Web pages: bytes to text, and markup to what a reader came for."""

from starsieve.text.markup.encoding import as_text, decode
from starsieve.text.markup.reading import Html, base_address, plain_text, read_html, title_and_all_text

__all__ = ["Html", "as_text", "base_address", "decode", "plain_text", "read_html", "title_and_all_text"]
