"""Documents as other programs spell them: the usual names of fields, and lists in a wrapper."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from starsieve.errors import InvalidInput
from starsieve.messages import limits

FIELDS = frozenset({"id", "title", "text", "html", "url", "anchors", "time", "meta", "views", "language"})
CONTENT = ("title", "text", "html")
# Written as `folded` gives them. The first that a record has is taken, except that all its texts are joined.
SUMMARIES = ("abstract", "abstractnote", "abstracttext", "summary", "description")
USUAL_NAMES = {
    "title": ("headline", "articletitle", "documenttitle"),
    "text": (*SUMMARIES, "body", "content", "fulltext", "articlebody", "bodytext", "contenttext", "selftext"),
    "html": ("contenthtml", "bodyhtml"),
    "url": ("link", "permalink", "weburl"),
    "time": ("published", "publishedat", "datepublished", "publisheddate", "publicationdate", "pubdate", "date"),
}
STANDS_FOR = {name: field for field in FIELDS for name in (field, *USUAL_NAMES.get(field, ()))}
LIST_NAMES = {"items", "entries", "articles", "documents", "docs", "results", "records", "data", "posts", "stories"}
DOCUMENTS_IN_MESSAGES = ("examples", "counter_examples", "document")

MARKUP = re.compile(r"</(?:p|div|a|li|h[1-6]|span|b|i|em|strong|td|body)>|<(?:p|br ?/?)>", re.I)
# Scripts that write no spaces count a word for every two characters.
WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|\S+")
# A field is text from so many words on. Beside a title alone, fewer are suspect.
FEWEST_WORDS, FEWEST_WORDS_BESIDE_TITLE = 8, 3
# Bounds on the search for unread text and for lists of documents.
DEEPEST, MOST_LOOKED_AT, MOST_NAMED, MOST_FIELDS = 3, 10, 10, 500
LEAST_EPOCH = 10**8  # a smaller number is a year, or a spreadsheet's day


class UnreadText(UserWarning):
    """A document has text in a field that starsieve does not read."""


class Read(NamedTuple):
    fields: Mapping[str, Any]
    unread: list[str]  # the names of the fields whose text is left out


def folded(name: object) -> str:
    return "".join(str(name).split()).replace("_", "").replace("-", "").casefold()


def document_fields(record: Mapping[str, Any]) -> Read:
    """The record under a document's own names, without the rest. Raises InvalidInput for a list of documents.

    >>> document_fields({"Headline": "Rain", "body": "At last.", "notes": "This goes on for more than a few words."})
    Read(fields={'title': 'Rain', 'text': 'At last.'}, unread=['notes'])
    """
    if record.keys() <= FIELDS:
        return Read(record, [])
    fields = {name: value for name, value in record.items() if name in FIELDS}
    if not other_names(record) and all(_is_label(record[name]) for name in record.keys() - FIELDS):
        return Read(fields, [])
    if found := wrapped_list(record):
        raise InvalidInput(f"`{found[0]}` holds a list of documents: send each as a record of its own")
    used, has_body = set(fields), _has_body(fields)
    for field, names in other_names(record).items():
        if fields.get(field) in (None, "") and not (field in ("text", "html") and has_body):
            used.update(_fill(fields, field, {name: record[name] for name in names}))
        if field == "time":  # a date in words is no text
            used.update(names)
    fewest = FEWEST_WORDS if _has_body(fields) else FEWEST_WORDS_BESIDE_TITLE
    unread = [
        str(name)[:100]
        for name, value in islice(record.items(), MOST_FIELDS)
        if name not in used and any(_is_text(text, fewest) and not _repeats(text, fields) for text in _strings(value))
    ]
    if unread and all(fields.get(name) is None for name in CONTENT):
        raise InvalidInput(f"a document needs a `title`, `text` or `html`; its text seems to be in `{unread[0]}`")
    return Read(fields, unread[:MOST_NAMED])


def other_names(record: Mapping[str, Any]) -> dict[str, list[str]]:
    """For each field, the record's other names that stand for it, best first."""
    return _other_names(tuple(record)[:MOST_FIELDS])


def message_fields(message: Mapping[str, Any]) -> Read:
    """A profile or a judgement, with `document_fields` applied to the documents in it."""
    fields, unread = dict(message), list[str]()

    def read(place: str, document: Any) -> Any:
        if isinstance(document, Mapping):
            document, names = document_fields(document)
            unread.extend(f"{place}.{name}" for name in names)
        return document

    for place in DOCUMENTS_IN_MESSAGES:
        if (value := fields.get(place)) is not None:
            fields[place] = [read(place, one) for one in value] if isinstance(value, list) else read(place, value)
    return Read(fields, list(dict.fromkeys(unread))[:MOST_NAMED])


def unread_notice(names: list[str]) -> str:
    return f"the text in {', '.join(f'`{name}`' for name in names)} is not read"


def warned(read: Read) -> Mapping[str, Any]:
    """The fields, for a caller in Python, who hears of unread text by a warning."""
    if read.unread:
        warnings.warn(f"{unread_notice(read.unread)}; put it in `text` to have it matched", UnreadText, stacklevel=2)
    return read.fields


def wrapped_list(record: Any, content: frozenset[str] = frozenset(), depth: int = 2) -> tuple[str, list[Any]] | None:
    """The name and the items of the list that a wrapper such as {"title": "News", "items": [...]} stands for.

    `content` has further folded names that hold a document's content.
    """
    if not isinstance(record, dict) or record.get("text") or record.get("html") or "specversion" in record:
        return None
    inner = {name: value for name, value in record.items() if isinstance(value, list | dict) and name not in FIELDS}
    if not inner:
        return None
    own = {folded(name) for name, value in record.items() if value and name not in inner}
    if _kinds(own.difference(SUMMARIES)) & {"text", "html"} or not content.isdisjoint(map(folded, record)):
        return None
    lists = {
        name: items
        for name, items in inner.items()
        if isinstance(items, list) and any(_is_document(item, content) for item in items[:MOST_LOOKED_AT])
    }
    named = {name: items for name, items in lists.items() if folded(name) in LIST_NAMES}
    if _kinds(own) & {"title", "text"}:
        # It could be a document itself, with a list of references or sections.
        anonymous = _kinds(own).isdisjoint({"id", "url", "text"})
        lists = named or {name: items for name, items in lists.items() if anonymous and _have_bodies(items)}
    elif not lists and depth:
        lists = dict(filter(None, (wrapped_list(value, content, depth - 1) for value in inner.values())))
    lists = named or lists
    return next(iter(lists.items())) if len(lists) == 1 else None


def _kinds(names: set[str]) -> set[str]:
    return {STANDS_FOR[name] for name in names if name in STANDS_FOR}


def _is_document(item: Any, content: frozenset[str]) -> bool:
    names = set(map(folded, item)) if isinstance(item, dict) else set()
    return bool("specversion" in names or names & content or _kinds(names).intersection(CONTENT))


def _have_bodies(items: list[Any]) -> bool:
    return isinstance(items[0], dict) and bool(_kinds(set(map(folded, items[0]))) & {"text", "html"})


def _has_body(fields: dict[str, Any]) -> bool:
    return bool(fields.get("text") or fields.get("html"))


@lru_cache(maxsize=256)  # the records of one sender mostly have the same keys
def _other_names(names: tuple[str, ...]) -> dict[str, list[str]]:
    spelled = {folded(name): name for name in names if name not in FIELDS}
    found = {
        field: [spelled[name] for name in (field, *USUAL_NAMES.get(field, ())) if name in spelled]
        for field in (*CONTENT, *sorted(FIELDS.difference(CONTENT)))
    }
    return {field: names for field, names in found.items() if names}


def _fill(fields: dict[str, Any], field: str, candidates: dict[str, Any]) -> list[str]:
    """Gives the names that it took. A value that does not fit is passed over, for the name may mean another thing."""
    fitting = {name: fit for name, value in candidates.items() if (fit := _fitted(field, value)) is not None}
    if not fitting:
        return []
    if field == "html" and fields.get("html"):  # a text was markup
        return []
    if field != "text":
        name, fields[field] = next(iter(fitting.items()))
        return [name]
    texts = list(dict.fromkeys(fitting.values()))
    texts = [text for text in texts if not any(text in other for other in texts if other is not text)]
    fields["html" if any(map(MARKUP.search, texts)) else "text"] = "\n".join(texts)
    return list(fitting)


def _fitted(field: str, value: Any) -> Any:
    if field == "time":
        return _time(value)
    if field in ("meta", "views", "anchors"):
        return value if isinstance(value, list if field == "anchors" else dict) else None
    if field == "text" and isinstance(value, list) and all(isinstance(paragraph, str) for paragraph in value):
        value = "\n".join(value)
    if field == "id" and type(value) is int:
        return value
    if not isinstance(value, str) or not value.strip():
        return None
    if field == "url":
        return value if "://" in value and len(value) <= limits.URL_CHARACTERS else None
    return value


def _time(value: Any) -> str | int | float | None:
    if isinstance(value, int | float):
        return value if LEAST_EPOCH < value < 2**63 else None
    if isinstance(value, str) and len(value) <= 64:
        with suppress(ValueError):
            datetime.fromisoformat(value)
            return value
        with suppress(ValueError, OverflowError):
            moment = parsedate_to_datetime(value)
            return moment.isoformat() if moment.tzinfo else None  # without one, its zone was not understood
    return None


def _strings(value: Any, depth: int = DEEPEST) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, dict | list):
        for item in islice(value.values() if isinstance(value, dict) else value, MOST_LOOKED_AT):
            yield from _strings(item, depth - 1)


def _is_label(value: Any) -> bool:
    """Plainly no text. Most extra fields are such, and this is much quicker than a search."""
    if isinstance(value, str):
        return value.isascii() and " " not in value
    return (
        all(type(item) is str and _is_label(item) for item in value) if type(value) is list else type(value) is not dict
    )


def _repeats(text: str, fields: dict[str, Any]) -> bool:
    return any(text in str(fields.get(name))[:20_000] for name in CONTENT)


def _is_text(text: str, fewest_words: int) -> bool:
    return (" " in text or not text.isascii()) and sum(
        map(str.isalpha, (word[0] for word in WORD.findall(text[:500])))
    ) >= fewest_words
