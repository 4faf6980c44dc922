"""Reads a profile's `query`, `must`, `must_not`, `always`, `where` and `languages`, and checks them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from starsieve.messages import Profile
from starsieve.query import prose
from starsieve.query.dialects import QUOTE_HINT
from starsieve.query.fields import LANGUAGE, has_value, where_clauses
from starsieve.query.mistakes import Mistake, invalid
from starsieve.query.syntax import literal, parse
from starsieve.query.tree import AllOf, AnyOf, Atom, Between, Node, Not, Value, Words, asked_for, joined, triggers

# What a pair of a page and a profile failed on, in the order of checking.
MET, QUERY, MUST, MUST_NOT, WHERE, LANGUAGES = range(6)
STAGE_NAMES = ("", "query", "must", "must_not", "where", "languages")

LOWER_CASE_OPERATOR = re.compile(r"(?<=[\s)])(?:[aA]nd|[oO]r|[nN]ot|near)(?=[\s(])")
PLAIN = re.compile(r"(?:(?!AND|OR|NOT|O?NEAR|XOR)\w++[ .-]?)+")  # most entries: nothing in them can be an operator


@dataclass(eq=False, slots=True)
class Conditions:
    """False if there is nothing to check."""

    keywords: str = ""  # as prose; empty if they were taken as a query
    query: str = ""  # the query in force
    notes: list[str] = field(default_factory=list)  # how something was read, where that may surprise
    clauses: list[tuple[int, Node]] = field(default_factory=list)  # all must hold; each with its stage, in order
    watched: list[tuple[str, Atom]] = field(default_factory=list)  # each atom of `always`, with its entry

    def __bool__(self) -> bool:
        return bool(self.clauses or self.watched)

    @property
    def query_tree(self) -> Node | None:
        return self.clauses[0][1] if self.query else None

    @property
    def wanted_words(self) -> str:
        """The words and phrases that the query asks for, as plain text."""
        atoms = asked_for(self.query_tree) if self.query_tree else ()
        texts = (re.sub("[*?]", "", atom.text) if isinstance(atom, Words) else atom.text for atom in atoms)
        return "\n".join(dict.fromkeys(texts))

    @property
    def reads_text(self) -> bool:
        return bool(self.watched) or any(_reads_text(node) for _, node in self.clauses)


def compile_conditions(profile: Profile, lenient: bool = False) -> Conditions:
    """Raises InvalidCondition. If `lenient`, text that would be refused is read as it stands, with a note."""
    reader = _Reader(lenient)
    reader.read_query(profile.query, profile.keywords)
    if profile.must or profile.must_not or profile.always or profile.where or profile.languages:
        reader.read_lists(profile)
        reader.read_fields(profile)
    return reader.finish()


class _Reader:
    def __init__(self, lenient: bool) -> None:
        self._lenient = lenient
        self._read = Conditions()
        self._notes: dict[str, str] = {}  # one of each kind: a long list could give thousands

    def finish(self) -> Conditions:
        self._read.notes = list(self._notes.values())
        return self._read

    def read_query(self, query: str, keywords: str | list[str]) -> None:
        trees = {query.strip(): self._checked("query", query, self._query)} if query.strip() else {}
        entries = [keywords] if isinstance(keywords, str) else keywords
        self._read.keywords = "\n".join(entries)
        if text := self._keywords_as_query(entries):
            trees[text] = self._checked("keywords", text, self._query)
            if trees[text]:
                self._read.keywords = ""
                self._notes["keywords"] = "The keywords were read as a query."
        if found := {text: tree for text, tree in trees.items() if tree}:
            self._read.query = " AND ".join(f"({text})" if len(found) > 1 else text for text in found)
            self._read.clauses.append((QUERY, joined(AllOf, found.values())))

    def read_lists(self, profile: Profile) -> None:
        for i, choice in enumerate(profile.must):
            if not choice:
                mistake = Mistake("no document could satisfy an empty list", "add a phrase to it, or remove it")
                raise invalid(f"must[{i}]", "", mistake)
            if isinstance(choice, str):
                self._read.clauses.append((MUST, self._entry("must", f"must[{i}]", choice)))
            else:
                self._read.clauses.append((MUST, joined(AnyOf, self._entries(f"must[{i}]", choice))))
        if profile.must_not:
            self._read.clauses.append((MUST_NOT, Not(joined(AnyOf, self._entries("must_not", profile.must_not)))))
        for entry, node in zip(profile.always, self._entries("always", profile.always), strict=True):
            self._read.watched += [(entry, atom) for atom in triggers(node) or ()]

    def read_fields(self, profile: Profile) -> None:
        for name, wanted in profile.where.items():
            try:
                self._read.clauses += [(WHERE, clause) for clause in where_clauses(name, wanted, self._lenient)]
            except Mistake as mistake:
                raise invalid(f"where.{name}", "", mistake) from None
        read = partial(has_value, LANGUAGE)
        codes = [self._checked(f"languages[{i}]", code, read) for i, code in enumerate(profile.languages)]
        if any(codes):
            self._read.clauses.append((LANGUAGES, joined(AnyOf, filter(None, codes))))

    def _keywords_as_query(self, entries: Sequence[str]) -> str:
        """A list of keywords asks for any of them."""
        is_query = False
        for entry in entries:
            if operators := prose.operators_in(entry):
                if prose.reads_as_prose(entry):
                    self._notes["keywords"] = (
                        f"The keywords were read as prose, so `{operators[0]}` is no operator there. "
                        "Put a Boolean query in `query`."
                    )
                else:
                    is_query = True
        if not is_query:
            return ""
        return " OR ".join(f"({entry})" if len(entries) > 1 and " " in entry else entry for entry in entries).strip()

    def _query(self, text: str, inflected: bool = True) -> Node:
        tree = parse(text, inflected)
        if triggers(tree) is None:
            excluding = re.search(r"\bNOT\b|(?<![^\s(])[-!–−]", prose.without_phrases(text))
            hint = f"say what to look for as well, as in oil NOT olive; use `must_not` to exclude; {QUOTE_HINT}"
            raise Mistake(
                "this only excludes, and so matches almost everything", hint, excluding.start() if excluding else 0
            )
        if (found := LOWER_CASE_OPERATOR.search(text)) and LOWER_CASE_OPERATOR.search(prose.without_phrases(text)):
            self._note_word(found[0], "the query")
        return tree

    def _entries(self, name: str, entries: Sequence[str]) -> list[Node]:
        kind = name.partition("[")[0]
        return [self._entry(kind, f"{name}[{i}]", entry) for i, entry in enumerate(entries)]

    def _entry(self, kind: str, name: str, entry: str) -> Node:
        node = self._checked(name, entry, lambda text: self._phrase_or_query(kind, text))
        return node or Words(re.sub("[*?]", " ", entry))

    def _phrase_or_query(self, kind: str, entry: str) -> Node:
        text = entry.strip()
        if prose.QUOTED.fullmatch(text):
            return parse(entry)
        operators = [] if PLAIN.fullmatch(text) or text in ("AND", "OR", "NOT") else prose.operators_in(text)
        if operators and text.isupper() and {*operators} <= {"AND", "NOT"} and not prose.QUOTED.search(text):
            self._note_word(operators[0], f"`{kind}`", f"`{text}` is all in capitals, and so was taken for a name")
        elif operators:
            tree = self._query(entry, inflected=False)
            parts = tree.parts if isinstance(tree, AnyOf) else [tree]
            if kind == "always" and any(isinstance(part, AllOf | Not) for part in parts):
                hint = f"put phrases in double quotes, and a query with AND or NOT in `query`; {QUOTE_HINT}"
                raise Mistake("a watched entry is a name or a phrase, or several joined by OR", hint)
            self._notes.setdefault(f"query in {kind}", f"`{text}` in `{kind}` was read as a query.")
            return tree
        elif found := LOWER_CASE_OPERATOR.search(text):
            self._note_word(found[0], f"`{kind}`", f"`{text}` is one phrase")
        atom = literal(text.rstrip("?") or text)
        if isinstance(atom, Words) and not text.isalnum():
            prose.check_single(text)
        return atom

    def _note_word(self, word: str, place: str, reason: str = "only capitals are operators") -> None:
        self._notes.setdefault(f"{word} in {place}", f"`{word}` in {place} was read as a word: {reason}.")

    def _checked(self, name: str, text: str, read: Callable[[str], Node]) -> Node | None:
        """None only if lenient."""
        try:
            return read(text)
        except Mistake as mistake:
            error = invalid(name, text, mistake)
            if not self._lenient:
                raise error from None
            self._notes.setdefault(
                name.partition("[")[0], f"Read as plain text, though it would be refused now: {error}"
            )
            return None


def _reads_text(node: Node) -> bool:
    if isinstance(node, AllOf | AnyOf):
        return any(map(_reads_text, node.parts))
    return _reads_text(node.part) if isinstance(node, Not) else not isinstance(node, Value | Between)
