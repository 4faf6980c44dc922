"""Bibliographies in RIS, MEDLINE and BibTeX. Each reference is a document of its title and abstract."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import chain
from typing import Any

import rispy  # type: ignore[import-untyped]

from starsieve.errors import InvalidInput
from starsieve_agents.sources.files.lines import Line, Parsed, checked
from starsieve_agents.sources.files.problems import Mendable

# For each part of a reference, the tags that may hold it, best first.
RIS_TAGS = {
    "title": ("TI", "T1", "CT", "BT"),
    "text": ("AB", "N2"),
    "url": ("UR",),
    "doi": ("DO",),
    "date": ("DA", "PY", "Y1"),
    "language": ("LA",),
    "authors": ("AU", "A1"),
    "journal": ("JF", "T2", "JO", "JA"),
    "keywords": ("KW",),
}
MEDLINE_TAGS = {
    "pmid": ("PMID",),
    "title": ("TI", "BTI", "TT"),
    "text": ("AB", "OAB"),
    "doi": ("LID", "AID"),
    "date": ("DEP", "DP"),
    "language": ("LA",),
    "authors": ("FAU", "AU"),
    "journal": ("JT", "TA"),
    "keywords": ("MH", "OT"),
}
BIBTEX_TAGS = {
    "title": ("title",),
    "text": ("abstract",),
    "url": ("url",),
    "doi": ("doi",),
    "date": ("date", "year"),
    "language": ("language", "langid"),
    "authors": ("author",),
    "journal": ("journal", "journaltitle", "booktitle"),
    "keywords": ("keywords", "author_keywords"),
}
BIBTEX_LISTS = {"author": r"\s+and\s+", "keywords": "[;,]", "author_keywords": "[;,]"}
TAGGED_LINE = re.compile(r"\s{0,3}(?=.{3,4}[-–])([A-Z][A-Z0-9]{1,3})\s*[-–](?:\s|$)(.*)")
DOI = re.compile(r"10\.\d{4,9}/\S+")
DAY = re.compile(r"(\d{4})[/-]?(\d\d)[/-]?(\d\d)")
MOST_AUTHORS = 100

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # its faults are reported with the others
logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)


class _TaggedParser(rispy.RisParser):  # type: ignore[misc]
    """MEDLINE is laid out as RIS is, with tags of up to four letters. Every tag's values come as a list."""

    def __init__(self, start: str, tags: Mapping[str, Sequence[str]]) -> None:
        self.START_TAG = start
        wanted = [tag for group in tags.values() for tag in group]
        mapping = {tag: tag for tag in (start, *wanted)}
        super().__init__(mapping=mapping, list_tags=wanted, delimiter_tags_mapping={}, skip_unknown_tags=True)

    def parse_line(self, line: str) -> tuple[str | None, str]:
        found = TAGGED_LINE.match(line)
        return (found[1], found[2].strip()) if found else (None, line.strip())


def references(format: str, lines: Iterator[Line]) -> Iterator[Parsed]:
    """Raises InvalidInput if there are none."""
    name, read = {
        "ris": ("RIS", _tagged(lines, "TY", RIS_TAGS)),
        "medline": ("MEDLINE", _tagged(lines, "PMID", MEDLINE_TAGS)),
        "bibtex": ("BibTeX", _bibtex(lines)),
    }[format]
    if (first := next(read, None)) is None:
        raise Mendable(f"this is not {name}, or is in another encoding", "encoding")
    return chain([first], read)


def _bibtex(lines: Iterator[Line]) -> Iterator[Parsed]:
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import DuplicateBlockKeyBlock, DuplicateFieldKeyBlock, Entry, ParsingFailedBlock

    for block in parse_string("".join(line for _, line in lines)).blocks:
        number = (block.start_line or 0) + 1
        if isinstance(block, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock):
            block = block.ignore_error_block or block
        if isinstance(block, ParsingFailedBlock):
            yield number, InvalidInput(f"not valid BibTeX: {getattr(block.error, 'abort_reason', block.error)}")
        elif isinstance(block, Entry):
            values = {field.key.lower(): str(field.value) for field in block.fields}
            found = {
                tag: _from_latex(tag, values[tag]) for tags in BIBTEX_TAGS.values() for tag in tags if tag in values
            }
            yield number, _document(found, BIBTEX_TAGS)


def _tagged(lines: Iterator[Line], start: str, tags: Mapping[str, Sequence[str]]) -> Iterator[Parsed]:
    parser = _TaggedParser(start, tags)
    for number, reference in _references(lines, start):
        found = parser.parse_lines(iter([*reference, "ER  -"]))[0]
        yield number, _document(found | {start: [found[start]]}, tags)


def _references(lines: Iterable[Line], start: str) -> Iterator[tuple[int, list[str]]]:
    """The lines of each reference, unwrapped, and the number of its first."""
    first, reference = 0, list[list[str]]()
    for number, line in lines:
        found = TAGGED_LINE.match(line := line.lstrip("\ufeff"))
        if found and found[1] == start:
            if reference:
                yield first, list(map(" ".join, reference))
            first, reference = number, []
        if found and first:
            reference.append([line.strip()])
        elif reference:
            reference[-1].append(line.strip())
    if reference:
        yield first, list(map(" ".join, reference))


def _from_latex(tag: str, value: str) -> list[str]:
    from pylatexenc.latex2text import LatexNodes2Text  # type: ignore[import-untyped]

    if tag in ("url", "doi"):
        value = re.sub(r"[\\{}]", "", value)
    elif re.search(r"[\\{$~]", value):
        # Exports leave these bare, though LaTeX would take them for a comment and a column.
        with suppress(Exception):
            value = LatexNodes2Text().latex_to_text(re.sub(r"(?<!\\)([%&#])", r"\\\1", value))
    parts = re.split(BIBTEX_LISTS[tag], value) if tag in BIBTEX_LISTS else [value]
    return [" ".join(part.split()) for part in parts]


def _document(found: Mapping[str, list[str]], tags: Mapping[str, Sequence[str]]) -> dict[str, Any] | InvalidInput:
    every = {part: [value for tag in tags[part] for value in found.get(tag, ()) if value] for part in tags}
    best = {part: next(filter(any, (found.get(tag, []) for tag in tags[part])), []) for part in tags}
    try:
        checked("".join(value for values in every.values() for value in values))
    except InvalidInput as error:
        return error
    if not (best["title"] or best["text"]):
        return InvalidInput("the reference has neither a title nor an abstract")
    doi = next((match[0] for value in every["doi"] if (match := DOI.search(value))), None)
    pmid = "".join(best.get("pmid", ()))
    urls = [*best.get("url", ()), pmid and f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/", doi and f"https://doi.org/{doi}"]
    meta = {
        "authors": best["authors"][:MOST_AUTHORS],
        "journal": " ".join(best["journal"][:1]),
        "year": next((int(value[:4]) for value in every["date"] if value[:4].isdecimal()), None),
        "doi": doi,
        "keywords": every["keywords"],
    }
    return {
        "id": f"pmid:{pmid}" if pmid else doi and f"doi:{doi.lower()}",
        "title": " ".join(best["title"]) or None,
        "text": "\n".join(dict.fromkeys(every["text"])),
        "url": next(filter(None, urls), None),
        "time": next(filter(None, map(_day, every["date"])), None),
        "language": next(iter(best["language"]), None),
        "meta": {name: value for name, value in meta.items() if value},
    }


def _day(written: str) -> str | None:
    with suppress(ValueError):
        if found := DAY.match(written):
            return date(*map(int, found.groups())).isoformat()
    return None
