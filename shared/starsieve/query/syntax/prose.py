"""Tells a query from plain text, in the fields that may hold either: `keywords` and the entries of lists."""

import re
from itertools import groupby

from starsieve.query.indicators import indicator_keys
from starsieve.query.letters import ALPHANUMERIC, LETTER
from starsieve.query.syntax.dialects import FOREIGN
from starsieve.query.syntax.parser import FIELD, PHRASE, QUOTES
from starsieve.text.word_terms import is_stop_word

QUOTED = re.compile(PHRASE)
PIECES = re.compile(rf"{PHRASE}|&&|[|｜]+|[{QUOTES}]?[^\s()（）|｜{QUOTES}]+")
OPERATOR = re.compile(
    rf"^(?:AND|OR|NOT|&&|[|｜]+|title:|site:|lang:|exact:)$|^-?{FIELD}(?=.)|^[-+!]{LETTER}|\w&&\w"
    rf"|(?:\w\w[.-]?|\d\.)\*(?!\*)|(?<!\*)\*\.?\w\w|{ALPHANUMERIC}(?:\?++(?![A-Z][a-z])|\*){LETTER}"
)
# What is attached to a phrase or a bracket is a piece by itself.
ATTACHED = re.compile(rf"(?:{FIELD}|-)[(（{QUOTES}]|(?<=[){QUOTES}])~")
ANY_SIGN = re.compile(r"[*?|｜&~^:：/\[]|(?<!\w)[-+!]|AND|OR|NOT|NEAR|UND|ODER|NICHT|SAUF|ИЛИ|(?i:adj|near)\d")
BEYOND_DOUBT = re.compile(rf"(?=[a-z]){FIELD}.|NEAR/\d")
# Nobody writes these by chance. A star, a dash or a bar may as well be emphasis or the debris of a pasted text.
DELIBERATE = re.compile(rf"[A-ZИ][A-ZИЛ/_-]+\d*|(?i:[wn]|o?near|pre|adj)/?\d+|-?(?=[a-z]){FIELD}.*|~\d+")
TIDY = re.compile(rf"[-+]?(?:{FIELD})?[#@$.]?[\w*](?:[-.&'’?]?[\w*])*+[+#]*|[|&]{{1,2}}")
EMPHASIS = re.compile(r"(?<![\w*])\*\w[^*]*\*(?!\w)")
BULLET = re.compile(r"^[ \t]*[-*]", re.MULTILINE)
LONGEST_RUN = 4  # more words than this without an operator between them are a sentence


def operators_in(text: str) -> list[str]:
    """Ours and those of other tools. A word by itself is none: OR is a state."""
    if not ANY_SIGN.search(text) or (text.isascii() and text.strip().isalpha()):
        return []
    if len(BULLET.findall(text)) > 1:
        text = BULLET.sub("", text)
    return [piece for piece, is_operator in _pieces(text) if is_operator]


def is_deliberate(operators: list[str]) -> bool:
    return any(DELIBERATE.fullmatch(operator) for operator in operators)


def reads_as_prose(text: str) -> bool:
    """For a text with operators: are they rather emphasis, or the words of a sentence?

    >>> reads_as_prose("oil prices NOT olive"), reads_as_prose("News about oil, but NOT about olive oil.")
    (False, True)
    """
    pieces = [(piece, is_operator) for piece, is_operator in _pieces(text) if not QUOTED.fullmatch(piece)]
    operators = [piece for piece, is_operator in pieces if is_operator]
    if any(map(BEYOND_DOUBT.match, operators)):
        return False
    if not is_deliberate(operators) and not _is_tidy([piece for piece, _ in pieces]):
        return True
    runs = [[word for word, _ in run] for is_operator, run in groupby(pieces, lambda each: each[1]) if not is_operator]
    words, longest = [word for run in runs for word in run], max(map(len, runs), default=0)
    fillers = sum(word.islower() and word not in ("of", "but") and is_stop_word(word) for word in words)
    is_punctuated = any(re.search(r"[,;!?]$|\w{3}\.$", word) for word in words)
    if re.search(r"\([^()]* OR ", text) and longest <= LONGEST_RUN and not is_punctuated:
        return False
    if (is_in_capitals(text) and longest > 1) or re.search("[，。！？]", text):  # the latter has no spaces to count by
        return True
    if is_punctuated:
        return fillers > 0 or longest >= LONGEST_RUN or bool(re.search(r", (?:OR|but)\b", text))
    return (fillers >= len(operators) and longest > 1) or longest >= LONGEST_RUN + len(operators)


def is_in_capitals(text: str) -> bool:
    """As a headline or a register has it, where capitals say nothing about a word."""
    has_capitals_only = text.isupper() and all(each.isupper() for each in text if each.isalpha())
    return has_capitals_only and not re.search(rf"[*{QUOTES}]|{LETTER}-?\d", text)


def without_phrases(text: str) -> str:
    """Spaces take the place of what stands in quotes."""
    return QUOTED.sub(lambda found: " " * len(found[0]), text)


def _is_tidy(pieces: list[str]) -> bool:
    """Nothing but words, names and wildcards. `*virus*` is a wildcard by itself, and emphasis among other words."""
    if len(pieces) > 1 and any(map(EMPHASIS.match, pieces)):
        return False
    return all(piece == "-" or TIDY.fullmatch(piece) or indicator_keys(piece) for piece in pieces)


def _pieces(text: str) -> list[tuple[str, bool]]:
    pieces = []
    for found in PIECES.finditer(text):
        piece = found[0]
        signs = OPERATOR.search(piece) or FOREIGN.search(piece) or ATTACHED.match(text, found.start())
        pieces.append((piece, bool(signs) and not QUOTED.fullmatch(piece) and not indicator_keys(piece)))
    return pieces
