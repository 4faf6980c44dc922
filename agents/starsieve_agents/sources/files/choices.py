"""What a user may say about how files are to be read."""

import codecs
from typing import Literal

from starsieve.errors import InvalidInput

Format = Literal[
    "jsonl", "json", "csv", "tsv", "xlsx", "text", "html", "pdf", "docx", "lines", "feed", "ris", "bibtex", "medline"
]
DateStyle = Literal["day-first", "month-first", "spreadsheet", "epoch"]


def text_encoding(name: str | None) -> str | None:
    if not name:
        return None
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InvalidInput(f"{name!r} is not a text encoding") from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name
