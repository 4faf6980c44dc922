"""The operators of other search tools. Each is refused with ours in its place, so that none passes for a word."""

import re

from starsieve.query.indicators import indicator_keys
from starsieve.query.letters import UNSPACED
from starsieve.query.mistakes import Mistake

QUOTE_HINT = "or put the text in double quotes to match it as it stands"
_NEAR = "write a NEAR/5 b for at most five words between a and b"
_BOOLEAN = "the operators are AND, OR and NOT, with a space on each side"
_FIELDS = "the fields are title:, exact:, site:, lang: and meta.NAME:"
_OTHER_FIELDS = (
    "(?:all)?in(?:title|url|text)|headline|subject|body|text|content|abstract|ti|ab|tiab|author|source|from|url|"
    "domain|host|language|country|filetype|since|until|before|after"
)

# These are operators wherever they stand: in keywords and in the entries of lists too.
UNMISTAKABLE = {
    r"^(?:(?i:[wn]|o?near|pre|adj|within|next)/(?:\d+[a-z]?|[sp])|(?i:o?near|adj)\d+|/\d+|/[sp]|ONEAR)$": _NEAR,
    r"^NEAR(?:[:~-]\d+$|/|$)": _NEAR,
    r"(?<=[a-zA-Z])~[\d.]*$": "write wom?n or acqui* for other spellings",
    r"(?:^|(?<=[^\W\d]{3}))\^[\d.]+$": "words have no weights in a query; feedback ranks its matches",
    rf"^(?:AND[/_-]?(?:OR|NOT)|XOR|UND|ODER|NICHT|SAUF|ИЛИ)$|(?<=[{UNSPACED}])(?:AND|OR|NOT)(?=[{UNSPACED}])": _BOOLEAN,
    rf"^(?i:{_OTHER_FIELDS}):(?=[^\s/:])": _FIELDS,
    r"\[(?i:tiab|ti|tw|mh|mesh|majr|au|title)\b": _FIELDS,
}
# These are operators in a query, but may be words or punctuation elsewhere.
IN_QUERIES = {
    r"^(?:ADJ|AROUND|WITHIN|SAME)$|^~\d*$": _NEAR,
    r"^(?i:atleast)/?\d+$": "words are not counted",
    r"^(?!(?i:md5|sha\d+):)[^\W\d][\w.-]+[:：=](?![/\\:])|^TITLE-ABS": _FIELDS,
    r"[;，、；]|(?<!\d),|,(?!\d)": "write OR between alternatives",
    r"(?<=\w)!$|(?<=[a-z]{3})\$\d*$": "write acqui* for any ending",
    r"[\[\]{}]": "group with round brackets",
    r"^~|^[<>=]": "put ranges in `where`, and write OR between synonyms",
    r"^/.+/$": "there are wildcards (* and ?), but no regular expressions",
    r"\\[^\w\\]|\\$": "nothing needs a backslash before it",
}
FOREIGN = re.compile("|".join(UNMISTAKABLE))
_ANY = re.compile("|".join(f"({pattern})" for pattern in UNMISTAKABLE | IN_QUERIES))
_HINTS = [*UNMISTAKABLE.values(), *IN_QUERIES.values()]


def check_word(word: str) -> None:
    if not (word.isalpha() and word.islower()) and (found := _ANY.search(word)) and not indicator_keys(word):
        hint = f"{_HINTS[(found.lastindex or 0) - 1]}; {QUOTE_HINT}"
        raise Mistake(f"`{found[0]}` is not part of this query language", hint, found.start())
