"""From the text of a query to its tree."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from starsieve.query.fields import HOST, LANGUAGE, has_value, meta_path
from starsieve.query.indicators import indicator_keys
from starsieve.query.letters import has_words
from starsieve.query.mistakes import Mistake
from starsieve.query.syntax.dialects import QUOTE_HINT, check_word
from starsieve.query.tree import AllOf, AnyOf, Indicator, Near, Node, Not, Words, joined

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

DEEPEST = 64  # brackets within brackets
FARTHEST = 1000  # the n of NEAR/n
LONGEST = 1000  # characters in a word or a phrase

QUOTES = '"“”„‟«»＂「」『』'
PHRASE = rf"[{QUOTES}][^{QUOTES}]*[{QUOTES}]|(?<![^\s(:-])['‘][^'‘’{QUOTES}]+['’](?![^\s)~])"
FIELD = rf"(?i:title|exact|site|lang|meta\.[^\s:(){QUOTES}]+)[:：]"
MINUS = r"!–−\-"
_ENDS = rf"\s()（）|｜{QUOTES}"
_ALONE = rf"(?![^{_ENDS}])"
GRAMMAR = rf"""
    ?any_of: all_of (_OR all_of)*
    ?all_of: clause (_AND? clause)*
    ?clause: near | NOT near -> without
    ?near: scoped (NEAR scoped)*
    ?scoped: FIELD* operand
    ?operand: WORD | PHRASE | _OPEN any_of _CLOSE

    _OR.3: /OR{_ALONE}|[|｜]{{1,2}}/
    _AND.3: /AND{_ALONE}|&&|[&+](?=\s)/
    NOT.3: /(?:(?:BUT|but)\s+)?NOT{_ALONE}|(?<![^\s(（|&])[{MINUS}](?=[^\s{MINUS}])/
    NEAR.3: /NEAR\/[0-9]+{_ALONE}/
    FIELD.3: /{FIELD}/
    PHRASE.3: /{PHRASE}/
    REQUIRED.2: /\+(?=[\w({QUOTES}])/
    WORD: /(?:[^{_ENDS}&]|&(?!&)|\((?i:\.|dot|at|@|:)\)|(?<=[א-ת])"(?=[א-ת]))+/
    _OPEN: /[(（]/
    _CLOSE: /[)）]/
    %ignore /[\s\u200b\ufeff]+/
    %ignore REQUIRED
"""
# Punctuation that comes along with pasted text, and is nobody's operator.
FILLER = re.compile(rf"(?<![^{_ENDS}])[_.…·•]++{_ALONE}")
LEFT_OUT = AllOf(())
BRACKETS = re.compile(rf"{PHRASE}|([(（])|([)）])")


class _Scope(NamedTuple):
    inflected: bool
    exact: bool = False
    in_title: bool = False
    path: str = ""  # set under `site:`, `lang:` and `meta.NAME:`


def parse(text: str, inflected: bool = True) -> Node:
    """Raises Mistake. `inflected` says whether a word without quotes stands for all its forms."""
    from lark import UnexpectedCharacters, UnexpectedToken

    if text.count("(") + text.count("（") > DEEPEST:
        _open_brackets(text)
    try:
        node = _node(_parser().parse(text), _Scope(inflected))
    except UnexpectedCharacters as error:
        raise Mistake(
            "this quotation mark is never closed", 'end the phrase with "', error.pos_in_stream or 0
        ) from None
    except UnexpectedToken as error:
        raise _misplaced(text, error.token) from None
    if node is LEFT_OUT:
        raise Mistake("this has no letters or digits", "give a word to look for")
    return node


def literal(text: str, inflected: bool = False, exact: bool = False, in_title: bool = False) -> Words | Indicator:
    """The atom for a text in which nothing is an operator."""
    if len(text) > LONGEST:
        raise Mistake(f"a word or a phrase has at most {LONGEST:,} characters", "look for a missing quotation mark")
    if not text.isalnum():
        if not has_words(text):
            hint = "a wildcard needs letters, as in acqui*" if "*" in text else "leave it out; to exclude, write -word"
            raise Mistake(f"`{text}` has no letters or digits", hint)
        if not exact and (keys := indicator_keys(text)):
            return Indicator(text, keys, in_title)
    return Words(text, inflected and not exact, exact, in_title)


@cache
def _parser() -> "Lark":
    from lark import Lark  # slow to import, and many filters have no query

    return Lark(GRAMMAR, start="any_of", parser="lalr", lexer="basic")


def _node(tree: "Tree[Token] | Token", scope: _Scope) -> Node:
    if isinstance(tree, str):
        return _leaf(tree, scope)
    if tree.data == "without":
        return node if (node := _node(tree.children[1], scope)) is LEFT_OUT else Not(node)
    if tree.data == "near":
        return _near(tree, scope)
    if tree.data == "scoped":
        for field in tree.children[:-1]:
            name = str(field)[:-1].lower()
            scope = scope._replace(
                exact=scope.exact or name == "exact",
                in_title=scope.in_title or name == "title",
                path=meta_path(str(field)[:-1])
                if "." in name
                else {"site": HOST, "lang": LANGUAGE}.get(name, scope.path),
            )
        return _node(tree.children[-1], scope)
    parts = [node for child in tree.children if (node := _node(child, scope)) is not LEFT_OUT]
    return joined(AllOf if tree.data == "all_of" else AnyOf, parts) if parts else LEFT_OUT


def _leaf(token: "Token", scope: _Scope) -> Node:
    quoted = token.type == "PHRASE"
    text = token[1:-1].strip() if quoted else str(token)
    try:
        if scope.path:
            if not quoted and scope.path != HOST and re.search(r"^[<>=\[{]|[*,]|\.\.", text):
                raise Mistake("a field takes one plain value", f"use OR for several, `where` for a range, {QUOTE_HINT}")
            return has_value(scope.path, text)
        if not quoted and FILLER.fullmatch(text):
            return LEFT_OUT
        if not quoted:
            check_word(text)
        elif not text.isalnum():
            text = re.sub(r"\?+(?!\w)", "", text) if not indicator_keys(text) else text  # a question, not a wildcard
        return literal(text, scope.inflected and not quoted, scope.exact, scope.in_title)
    except Mistake as mistake:
        mistake.position += token.start_pos or 0
        raise


def _near(tree: "Tree[Token]", scope: _Scope) -> Near:
    operators = [token for token in tree.children[1::2] if isinstance(token, str)]
    at = operators[-1].start_pos or 0
    if len(operators) > 1:
        raise Mistake("NEAR joins two sides, not more", "write (a NEAR/5 b) AND (b NEAR/5 c)", at)
    if (distance := float(operators[0].removeprefix("NEAR/"))) > FARTHEST:
        raise Mistake(f"NEAR reaches at most {FARTHEST:,} words", "use AND for anywhere in the document", at)
    sides = []
    for child in tree.children[::2]:
        node = _node(child, scope)
        parts = node.parts if isinstance(node, AnyOf) else (node,)
        sides.append(tuple(part for part in parts if isinstance(part, Words | Indicator)))
        if len(sides[-1]) < len(parts):
            hint = 'a side is a word, a "phrase in quotes", or several of them joined by OR in brackets'
            raise Mistake("a side of NEAR has no single place in the text", hint, at)
    return Near(sides[0], sides[1], int(distance))


def _misplaced(text: str, token: "Token") -> Mistake:
    if token.type == "$END":
        if unclosed := _open_brackets(text):
            return Mistake("this bracket is never closed", "add a )", unclosed[-1])
        last = text[token.start_pos : token.end_pos]
        return Mistake(
            f"nothing follows `{last}`", f"add a word after it, remove it, {QUOTE_HINT}", token.start_pos or 0
        )
    at = token.start_pos or 0
    if token.type == "_CLOSE" and not _open_brackets(text[:at]):
        return Mistake("this bracket was never opened", "add a ( before it, or remove it", at)
    hint = "add a word before it" if token.type == "_CLOSE" else f"add a word before it, remove it, {QUOTE_HINT}"
    return Mistake(f"a word or a phrase is missing before `{token}`", hint, at)


def _open_brackets(text: str) -> list[int]:
    opened = []
    for found in BRACKETS.finditer(text):
        if found[1]:
            opened.append(found.start())
            if len(opened) > DEEPEST:
                hint = "a OR b OR c needs no brackets"
                raise Mistake(f"brackets are nested more than {DEEPEST} deep", hint, found.start())
        elif found[2] and opened:
            opened.pop()
    return opened
