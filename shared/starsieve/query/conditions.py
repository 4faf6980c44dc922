"""Reads a profile's `query`, `must`, `must_not`, `always`, `where` and `languages`, and checks them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from starsieve.messages import Profile
from starsieve.query.fields import LANGUAGE, has_value, where_clauses
from starsieve.query.mistakes import Mistake, invalid
from starsieve.query.syntax import prose
from starsieve.query.syntax.entries import Notes, is_query, read_entry, read_query, without_wildcards
from starsieve.query.tree import AllOf, AnyOf, Atom, Between, Node, Not, Value, Words, asked_for, atoms_of, joined
from starsieve.text.languages import identifiable

# What a pair of a page and a profile failed on, in the order of checking.
MET, QUERY, MUST, MUST_NOT, WHERE, LANGUAGES = range(6)
STAGE_NAMES = ("", "query", "must", "must_not", "where", "languages")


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
        atoms = (atom for _, node in self.clauses for atom in atoms_of(node))
        return bool(self.watched) or not all(isinstance(atom, Value | Between) for atom in atoms)


def compile_conditions(profile: Profile, lenient: bool = False) -> Conditions:
    """Raises InvalidCondition. If `lenient`, text that would be refused is read as it stands, with a note."""
    reader = _Reader(lenient)
    reader.read_query(profile.query, [profile.keywords] if isinstance(profile.keywords, str) else profile.keywords)
    if profile.must or profile.must_not or profile.always or profile.where or profile.languages:
        reader.read_lists(profile)
        reader.read_fields(profile)
    if profile.languages or "lang" in reader.conditions.query.lower():
        reader.note_rare_languages()
    reader.conditions.notes += reader.notes.values()
    return reader.conditions


class _Reader:
    def __init__(self, lenient: bool) -> None:
        self._lenient = lenient
        self.conditions = Conditions()
        self.notes: Notes = {}

    def read_query(self, query: str, keywords: Sequence[str]) -> None:
        trees = {query.strip(): self._checked("query", query, read_query)} if query.strip() else {}
        self.conditions.keywords = "\n".join(keywords)
        if (text := self._as_query(keywords)) and (tree := self._checked("keywords", text, read_query)):
            trees[text.strip()], self.conditions.keywords = tree, ""
            self.notes["keywords"] = "The keywords were read as a query."
        if found := {text: tree for text, tree in trees.items() if tree}:
            self.conditions.query = " AND ".join(f"({text})" if len(found) > 1 else text for text in found)
            self.conditions.clauses.append((QUERY, joined(AllOf, found.values())))

    def read_lists(self, profile: Profile) -> None:
        clauses = self.conditions.clauses
        for i, choice in enumerate(profile.must):
            if not choice:
                mistake = Mistake("no document could satisfy an empty list", "add a phrase to it, or remove it")
                raise invalid(f"must[{i}]", "", mistake)
            if isinstance(choice, str):
                clauses.append((MUST, self._entry(f"must[{i}]", choice)))
            else:
                clauses.append((MUST, self._any_entry(f"must[{i}]", choice)))
        if profile.must_not:
            clauses.append((MUST_NOT, Not(self._any_entry("must_not", profile.must_not))))
        for i, entry in enumerate(profile.always):
            self.conditions.watched += [(entry, atom) for atom in atoms_of(self._entry(f"always[{i}]", entry))]

    def read_fields(self, profile: Profile) -> None:
        for name, wanted in profile.where.items():
            try:
                self.conditions.clauses += [(WHERE, clause) for clause in where_clauses(name, wanted, self._lenient)]
            except Mistake as mistake:
                raise invalid(f"where.{name}", "", mistake) from None
        codes = [
            self._checked(f"languages[{i}]", code, lambda text, _: has_value(LANGUAGE, text))
            for i, code in enumerate(profile.languages)
        ]
        if any(codes):
            self.conditions.clauses.append((LANGUAGES, joined(AnyOf, filter(None, codes))))

    def note_rare_languages(self) -> None:
        for atom in (atom for _, node in self.conditions.clauses for atom in atoms_of(node)):
            if isinstance(atom, Value) and atom.path == LANGUAGE and atom.keys[0] not in identifiable():
                note = (
                    f"`{atom.text}` is not told from a text: only documents that give it as their `language` have it."
                )
                self.notes[f"language {atom.text}"] = note

    def _as_query(self, keywords: Sequence[str]) -> str:
        """Empty if they are prose. A list of keywords asks for any of them."""
        operators = {entry: found for entry in keywords if (found := prose.operators_in(entry))}
        if not operators:
            return ""
        text = " OR ".join(f"({entry})" if len(keywords) > 1 and " " in entry else entry for entry in keywords)
        signs = [sign for entry, found in operators.items() if not prose.reads_as_prose(entry) for sign in found]
        if signs and (prose.is_deliberate(signs) or is_query(text)):
            return text
        self.notes["keywords"] = (
            f"The keywords were read as prose, so `{next(iter(operators.values()))[0]}` is no operator there. "
            "Put a Boolean query in `query`."
        )
        return ""

    def _any_entry(self, name: str, entries: Sequence[str]) -> Node:
        return joined(AnyOf, [self._entry(f"{name}[{i}]", entry) for i, entry in enumerate(entries)])

    def _entry(self, name: str, entry: str) -> Node:
        node = self._checked(name, entry, lambda text, notes: read_entry(text, notes, name.partition("[")[0]))
        return node or Words(without_wildcards(entry))

    def _checked(self, name: str, text: str, read: Callable[[str, Notes], Node]) -> Node | None:
        """None only if lenient."""
        try:
            return read(text, self.notes)
        except Mistake as mistake:
            error = invalid(name, text, mistake)
            if not self._lenient:
                raise error from None
            self.notes.setdefault(name.partition("[")[0], f"Read as plain text, but refused if sent again: {error}")
            return None
