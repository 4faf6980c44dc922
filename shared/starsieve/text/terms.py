"""The distinct terms of pages, with their counts and their first occurrences."""

import numpy as np

from starsieve.kernels.compiled import Bytes, Flags, Ints, Longs, Record, Records, Terms, fetch_rows, kernel, step
from starsieve.kernels.hashing import finish, mix
from starsieve.text import identifiers, records, tokens
from starsieve.text.characters import FOLDS, IDEOGRAPH, KINDS, LETTERS, UNSPACED
from starsieve.text.lexicon import NO_WORD, is_stop_word
from starsieve.text.reading import Reading
from starsieve.text.records import FAMILY, IDENTIFIER, INCIDENTAL, PART, RARITY_PER_BIT, TERM, URL, URL_SALT
from starsieve.text.stemming import NOT_ZERO, TERM_MASK
from starsieve.text.tokens import DOT
from starsieve.text.weighting import MOST_COUNTED

# What one occurrence adds, before those of one term are merged.
OCCURRENCE = np.dtype([("term", "u4"), ("row", "i4"), ("start", "i4"), ("kind", "u1"), ("rarity", "u1")], align=True)
MOST_PER_TOKEN, MOST_PER_NUMBER = 12, 3
# What the table cannot say: numbers and symbols are fairly rare, and identifiers very.
NUMBER_RARITY, IDENTIFIER_RARITY = 9 * RARITY_PER_BIT, 14 * RARITY_PER_BIT
COMMONER_IN_WORDS = 3 * RARITY_PER_BIT  # a character occurs in other words too


def gather(reading: Reading, plain: Flags | None = None) -> tuple[Records, Longs]:
    """Page i has the terms from `starts[i]` to `starts[i + 1]`. The words of `plain` pages get no stems."""
    found, words = reading.tokens, reading.words
    room = max(MOST_PER_NUMBER, 1 + words.most_others) * len(found.rows)
    terms, starts = np.empty(room, TERM), np.zeros_like(found.starts)
    places = np.zeros(_table_size(np.diff(found.starts).max(initial=0)), np.int32)
    scratch = (np.empty(MOST_PER_TOKEN, OCCURRENCE), np.zeros(1, identifiers.STATE), places)
    _gather(
        *(found.joined.points, KINDS, FOLDS, LETTERS, found.rows, found.starts, reading.edges, reading.foreign),
        *(words.of_token, words.entries, words.others, reading.pieces),
        np.zeros_like(reading.foreign) if plain is None else plain,
        *scratch,
        terms,
        starts,
    )
    return terms[: starts[-1]], starts


@kernel
def _table_size(token_count: int) -> int:
    size = 16
    while size <= MOST_PER_TOKEN * token_count:
        size *= 2
    return size


@step
def _note(noted: Records, count: int, term: int, kind: int, rarity: int, row: int, start: int) -> int:
    new = noted[count]
    new["term"], new["kind"], new["rarity"] = term & TERM_MASK | NOT_ZERO, kind, rarity
    new["row"], new["start"] = row, start
    return count + 1


@step
def _note_word(
    points: Terms,
    kinds: Bytes,
    letters: Records,
    own: Records,
    i: int,
    entry: Record,
    others: Records,
    foreign: bool,
    plain: bool,
    noted: Records,
) -> int:
    token, start, rarity, row = own[i], own[i]["start"], entry["rarity"], entry["row"]
    if is_stop_word(entry, foreign):
        is_name = identifiers.is_acronym(points, letters, own, i)
        return _note(noted, 0, entry["term"], records.WORD, NUMBER_RARITY, 0, start) if is_name else 0
    if token["kind"] == tokens.SPELLING and token["accents"]:  # the Muenchen of München
        is_name = identifiers.is_capital(points[start], letters) and not plain
        return _note(noted, 0, entry["term"], records.WORD if is_name else INCIDENTAL, rarity, row, start)
    if identifiers.is_extension(points, kinds, letters, start, token["end"]):
        count = _note(noted, 0, finish(mix(token["hash"], DOT)), records.WORD, NUMBER_RARITY, 0, start - 1)
        is_name = identifiers.is_capital(points[start], letters)
        return _note(noted, count, entry["term"], INCIDENTAL if is_name else records.WORD, rarity, row, start)
    count = _note(noted, 0, entry["term"], records.WORD, rarity, row, start)
    for k in range(entry["others"], entry["others"] + entry["other_count"] * (not plain)):
        count = _note(noted, count, others[k]["term"], others[k]["kind"], others[k]["rarity"], others[k]["row"], start)
    return count


@step
def _note_number(token: Record, state: Record, noted: Records) -> int:
    """The identifier up to this token, which makes Python 3.11 meet Python 3.11.4, and the token itself."""
    count, exact = 0, finish(state["exact"])
    if state["is_identifier"]:
        count = _note(noted, count, exact, IDENTIFIER, IDENTIFIER_RARITY, 0, state["start"])
        if state["has_family"]:
            count = _note(noted, count, finish(state["family"]), FAMILY, IDENTIFIER_RARITY, 0, state["start"])
    if token["kind"] == tokens.NUMBER:
        count = _note(noted, count, token["hash"], records.NUMBER, NUMBER_RARITY, 0, token["start"])
    elif token["kind"] != tokens.FRAGMENT and token["hash"] != exact:
        count = _note(noted, count, token["hash"], IDENTIFIER, IDENTIFIER_RARITY, 0, token["start"])
    return count


@step
def _note_characters(token: Record, piece: Record, noted: Records) -> int:
    """A character or an n-gram, with the row and rarity of the word that it ends in."""
    start = token["start"]
    if start < piece["start"]:  # it spans two words
        return _note(noted, 0, token["hash"], PART, IDENTIFIER_RARITY, 0, start)
    is_whole = token["end"] - start == piece["end"] - piece["start"] or token["kind"] == tokens.GRAM
    rarity = piece["rarity"] if is_whole else max(piece["rarity"] - COMMONER_IN_WORDS, 0)
    return _note(noted, 0, token["hash"], PART, rarity, piece["row"], start)


@step
def _merge(new: Record, end: int, edges: Longs, places: Ints, terms: Records, first: int, used: int) -> int:
    """`places` holds 1 + a row of `terms`. Those before `first` are another page's, and count as empty."""
    term, kind = new["term"], new["kind"]
    if new["start"] >= edges[2]:
        term, kind = term ^ URL_SALT, URL
    at = term & (len(places) - 1)
    while places[at] > first and terms[places[at] - 1]["term"] != term:
        at = (at + 1) & (len(places) - 1)
    if places[at] > first:
        row = terms[places[at] - 1]
        row["count"] += row["count"] < MOST_COUNTED
        row["kind"] = min(row["kind"], kind)
        return used
    places[at], row = used + 1, terms[used]
    row["term"], row["row"], row["count"], row["kind"], row["rarity"] = term, new["row"], 1, kind, new["rarity"]
    row["start"], row["length"] = new["start"] - edges[0], min(end - new["start"], 255)
    row["in_title"] = new["start"] < edges[1]
    return used + 1


@kernel
def _gather(
    points: Terms,
    kinds: Bytes,
    folds: Ints,
    letters: Records,
    rows: Records,
    row_starts: Longs,
    edges: Longs,
    foreign: Flags,
    of_token: Ints,
    entries: Records,
    others: Records,
    pieces: Records,
    plain: Flags,
    noted: Records,
    states: Records,
    places: Ints,
    terms: Records,
    starts: Longs,
) -> None:
    used, piece, state = 0, 0, states[0]
    for page in range(len(foreign)):
        own, words = rows[row_starts[page] : row_starts[page + 1]], of_token[row_starts[page] : row_starts[page + 1]]
        own_places, own_edges, first = places[: _table_size(len(own))], edges[3 * page : 3 * page + 3], used
        identifiers.forget(state)
        for i in range(len(own)):
            token, count = own[i], 0
            fetch_rows(entries, of_token[min(row_starts[page] + i + 16, len(of_token) - 1)], 1)
            if words[i] != NO_WORD:
                entry = entries[words[i]]
                count = _note_word(points, kinds, letters, own, i, entry, others, foreign[page], plain[page], noted)
            elif kinds[points[token["start"]]] in (IDEOGRAPH, UNSPACED):
                while pieces[piece]["end"] < token["end"]:
                    piece += 1
                count = _note_characters(token, pieces[piece], noted) * (token["kind"] != tokens.FRAGMENT)
            elif identifiers.has_digit(points, kinds, token["start"], token["end"]):
                before = entries[words[i - 1] if i else NO_WORD]
                identifiers.read(points, kinds, folds, letters, own, i, before, foreign[page], state)
                count = _note_number(token, state, noted)
            elif token["kind"] != tokens.FRAGMENT:  # a symbol, or C++
                count = _note(noted, 0, token["hash"], records.WORD, NUMBER_RARITY, 0, token["start"])
            for k in range(count):
                if noted[k]["kind"] != FAMILY or token["start"] < own_edges[2]:
                    used = _merge(noted[k], token["end"], own_edges, own_places, terms, first, used)
        starts[page + 1] = used
