"""Tells a query from plain text, in the fields that may hold either: `keywords` and the entries of lists."""

import re
from itertools import groupby

from starsieve.query.dialects import FOREIGN, QUOTE_HINT
from starsieve.query.indicators import indicator_keys
from starsieve.query.mistakes import Mistake
from starsieve.query.names import LETTER
from starsieve.query.reading import is_stop_word
from starsieve.query.syntax import FIELD, PHRASE, QUOTES

PIECES = re.compile(rf"{PHRASE}|&&|[|｜]+|[^\s()（）|｜{QUOTES}]+")
OPERATOR = re.compile(
    rf"^(?:AND|OR|NOT|&&|[|｜]{{1,2}})$|^{FIELD}(?=.)|^-[^\W\d]|\w&&\w"
    rf"|[^\W\d]{{2}}[\d.-]*+\*(?!\*)|(?<!\*)\*[^\W\d]{{2}}|\d\.\*|{LETTER}(?:\?+(?![A-Z][a-z])|\*){LETTER}"
)
# What is attached to a phrase or a bracket is a piece by itself.
ATTACHED = re.compile(rf"(?:{FIELD}|-)[(（{QUOTES}]|(?<=[){QUOTES}])~")
BEYOND_DOUBT = re.compile(rf"{FIELD}|NEAR/\d")
BULLET = re.compile(r"^[ \t]*[-*]", re.MULTILINE)
QUOTED = re.compile(PHRASE)
SEPARATOR = re.compile(r"[;；，、\n\t]|(?<=\s)/(?=\s)|,(?=\s)|(?<=[^\W\d]{2}),|,(?=[^\W\d]{2})|(?<=\.\d),(?=\d+\.)")
# After a comma these continue a name: Apple, Inc.
NAME_ENDING = re.compile(r",\s*(?:inc|ltd|llc|llp|plc|corp|co|jr|sr|gmbh|ag|sa|nv|(?:\w\.){1,3}\w?)\.?$", re.IGNORECASE)
LONGEST_RUN = 4  # more words than this without an operator between them are a sentence


def operators_in(text: str) -> list[str]:
    """Ours and those of other tools."""
    if len(BULLET.findall(text)) > 1:
        text = BULLET.sub("", text)
    return [piece for piece, is_operator in _pieces(text) if is_operator]


def reads_as_prose(text: str) -> bool:
    """For a text with operators: are they rather emphasis, or the words of a sentence?

    >>> reads_as_prose("oil prices NOT olive"), reads_as_prose("News about oil, but NOT about olive oil.")
    (False, True)
    """
    pieces = [(piece, is_operator) for piece, is_operator in _pieces(text) if not QUOTED.fullmatch(piece)]
    if any(is_operator and BEYOND_DOUBT.match(piece) for piece, is_operator in pieces):
        return False
    operators = sum(is_operator for _, is_operator in pieces)
    words = [piece for piece, is_operator in pieces if not is_operator]
    run = max((len([*run]) for is_operator, run in groupby(pieces, lambda each: each[1]) if not is_operator), default=0)
    if text.isupper() and run > 1 and not re.search(rf"[(:*{QUOTES}]", text):
        return True
    fillers = sum(word.islower() and word not in ("of", "but") and is_stop_word(word) for word in words)
    if any(re.search(r"[,;!?]$|\w{3}\.$", word) for word in words):
        return fillers > 0 or run >= LONGEST_RUN or bool(re.search(r", (?:OR|but)\b", text))
    return (fillers >= operators and run > 1) or run > LONGEST_RUN + operators - 1


def without_phrases(text: str) -> str:
    """Spaces take the place of what stands in quotes."""
    return QUOTED.sub(lambda found: " " * len(found[0]), text)


def check_single(entry: str) -> None:
    """An entry that is really a list would be looked for as one phrase, and never found."""
    found = SEPARATOR.search(NAME_ENDING.sub("", entry)) or re.search(rf"(?<=[{QUOTES}])\s+(?=[{QUOTES}])", entry)
    if not found and " " in entry and all(map(indicator_keys, entry.split())):
        found = re.search(" ", entry)
    if found:
        hint = f"give each as an entry of its own, {QUOTE_HINT}"
        raise Mistake("this looks like several entries in one", hint, found.start())


def _pieces(text: str) -> list[tuple[str, bool]]:
    pieces = []
    for found in PIECES.finditer(text):
        piece = found[0]
        signs = OPERATOR.search(piece) or FOREIGN.search(piece) or ATTACHED.match(text, found.start())
        pieces.append((piece, bool(signs) and not QUOTED.fullmatch(piece) and not indicator_keys(piece)))
    return pieces
