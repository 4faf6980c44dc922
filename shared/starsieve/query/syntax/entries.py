"""Reads a query, or one entry of `must`, `must_not` or `always`. What may surprise its writer gets a note."""

import re

from starsieve.query.indicators import indicator_keys
from starsieve.query.mistakes import Mistake
from starsieve.query.syntax import prose
from starsieve.query.syntax.dialects import QUOTE_HINT
from starsieve.query.syntax.parser import FILLER, MINUS, QUOTES, literal, parse
from starsieve.query.tree import AllOf, AnyOf, Node, Not, Words, triggers

Notes = dict[str, str]  # one of each kind: a long list could give thousands

LOWER_CASE_OPERATOR = re.compile(r"(?<=[\s)])(?:[aA]nd|[oO]r|[nN]ot|near)(?=[\s(])")
EXCLUDING = re.compile(rf"\bNOT\b|(?<![^\s(])[{MINUS}]|$")
# Most entries are so plain that nothing in them can be an operator or a separator.
PLAIN = re.compile(r"(?:(?![A-Z]{2,6}(?: |$)|AND[_-]|NEAR|(?i:adj|o?near)\d)\w++[ .-]?)+(?:(?<=\d)/\d+)?", re.ASCII)
SEPARATOR = re.compile(
    r"[;；，、\n\t]|(?<=\s)/(?=\s)|,(?=\s)|(?<=[^\W\d]{2}),|,(?=[^\W\d]{2})|(?<=\.\d),(?=\d+\.)"
    rf"|(?<=[{QUOTES}])\s+(?=[{QUOTES}])"
)
# After a comma these continue a name: Apple, Inc.
NAME_ENDING = re.compile(r",\s*(?:inc|ltd|llc|llp|plc|corp|co|jr|sr|gmbh|ag|sa|nv|(?:\w\.){1,3}\w?)\.?$", re.IGNORECASE)
IN_DOUBT = re.compile(r"\*|(?<=[a-z]{4})/(?=[a-z]{4})")
IN_NAMES = {"NOT", "NEAR", "UND", "NICHT"}  # DO NOT REPLY, NEAR EAST BANK


def read_query(text: str, notes: Notes, inflected: bool = True) -> Node:
    tree, bare = parse(text, inflected), prose.without_phrases(text)
    if triggers(tree) is None:
        hint = f"say what to look for as well, as in oil NOT olive; use `must_not` to exclude; {QUOTE_HINT}"
        at = next(EXCLUDING.finditer(bare)).start()
        raise Mistake("this only excludes, and so matches almost everything", hint, at)
    for word in LOWER_CASE_OPERATOR.findall(bare):
        notes[word] = f"`{word}` in the query was read as a word: only capitals are operators."
    if filler := FILLER.search(bare):
        notes["filler"] = f"`{filler[0]}` in the query has no letters or digits, and was left out."
    return tree


def is_query(text: str) -> bool:
    try:
        return bool(read_query(text, {}))
    except Mistake:
        return False


def read_entry(entry: str, notes: Notes, field: str) -> Node:
    text = entry.strip()
    is_plain = PLAIN.fullmatch(text)
    if not is_plain and prose.QUOTED.fullmatch(text):
        return parse(entry)
    operators = [] if is_plain else prose.operators_in(text)
    allowed = IN_NAMES | {"AND"} if field == "always" else IN_NAMES
    if operators and not (prose.is_in_capitals(text) and {*operators} <= allowed):
        tree = _as_query(entry, operators, notes, field)
        notes.setdefault(f"query in {field}", f"`{text}` in `{field}` was read as a query.")
        return tree
    atom = literal(text) if is_plain or indicator_keys(text) else literal(without_wildcards(text))
    if isinstance(atom, Words) and not text.isalnum():
        _check_single(text)
        if signs := operators or LOWER_CASE_OPERATOR.findall(text) or IN_DOUBT.findall(text):
            note = f"`{text}` in `{field}` was read as one phrase, so `{signs[0]}` is no operator there."
            notes.setdefault(f"{signs[0]} in {field}", note)
    return atom


def without_wildcards(text: str) -> str:
    return re.sub("[*?]", " ", text).strip() or text


def _as_query(entry: str, operators: list[str], notes: Notes, field: str) -> Node:
    tree = read_query(entry, notes, inflected=False)
    if all(operator.startswith("-") for operator in operators):
        hint = f"write NOT to exclude, {QUOTE_HINT}"
        raise Mistake(f"`{operators[0]}` may be an exclusion or a command's option", hint, entry.find(operators[0]))
    parts = tree.parts if isinstance(tree, AnyOf) else [tree]
    if field == "always" and any(isinstance(part, AllOf | Not) for part in parts):
        hint = f"put each phrase in double quotes, put a query with AND or NOT in `query`, {QUOTE_HINT}"
        raise Mistake("a watched entry is a name or a phrase, or several joined by OR", hint)
    return tree


def _check_single(entry: str) -> None:
    """An entry that is really a list would be looked for as one phrase, and never found."""
    found = SEPARATOR.search(NAME_ENDING.sub("", entry))
    if not found and " " in entry and all(map(indicator_keys, entry.split())):
        found = re.search(" ", entry)
    if found:
        hint = f"give each as an entry of its own, {QUOTE_HINT}"
        raise Mistake("this looks like several entries in one", hint, found.start())
