"""Names with numbers in them, such as CVE-2024-3094, APT28 and Windows 11, and names that look like other words.

An identifier's hash leaves out what joins its letters to its digits, so APT28, APT-28 and APT 28 are one. The hash of
its *family* has a blank for each number.
"""

import numpy as np

from starsieve.kernels.compiled import Bytes, Ints, Record, Records, Terms, step
from starsieve.kernels.hashing import mix
from starsieve.text.characters import DIGIT, LETTER
from starsieve.text.lexicon import is_stop_word
from starsieve.text.tokens import CODE, DOT, FRAGMENT, HYPHEN, SEED, SPACE_POINT, SPELLING, UNDERSCORE, WORD

BLANK, YEAR, SMALL_V, COMMA, COLON, PER_CENT, SLASH, ZERO = map(ord, "#@v,:%/0")
LONGEST_VERSION = 5  # digits
LONGEST_ACRONYM, LONGEST_EXTENSION = 4, 3
NO_NAME = -1
MOST_PARTS = 8
LONGEST_IN_FAMILY = 10  # a longer part is a digest or a key, and has no neighbours
# The identifier that is being read. `name` is the token before its numbers.
STATE = np.dtype(
    [(field, "i8") for field in ("exact", "family", "name", "start", "end", "parts", "dots")]
    + [(field, "?") for field in ("lettered", "is_identifier", "has_family")],
    align=True,
)


@step
def is_capital(point: int, letters: Records) -> bool:
    return letters[point]["script"] > 0 and letters[point]["small"] != point  # type: ignore[no-any-return]


@step
def _capitals(points: Terms, letters: Records, start: int, end: int) -> int:
    count = 0
    for point in points[start:end]:
        count += is_capital(point, letters)
    return count


@step
def is_acronym(points: Terms, letters: Records, tokens: Records, i: int) -> bool:
    """In capitals among words that are not: the IT of "IT jobs", but not that of "BANK SAYS IT WILL PAY"."""
    start, end = tokens[i]["start"], tokens[i]["end"]
    if not (is_capital(points[end - 1], letters) and 2 <= _capitals(points, letters, start, end) <= LONGEST_ACRONYM):
        return False
    loud = quiet = 0
    for near in range(max(i - 2, 0), min(i + 3, len(tokens))):
        if near != i and tokens[near]["kind"] == WORD:
            in_capitals = is_capital(points[tokens[near]["end"] - 1], letters)
            loud, quiet = loud + in_capitals, quiet + (not in_capitals)
    return tokens[i]["kind"] != WORD or loud < 2 or loud < quiet


@step
def is_extension(points: Terms, kinds: Bytes, letters: Records, start: int, end: int) -> bool:
    """A short word that its dot belongs to: .NET and .exe, and the end of ASP.NET."""
    if points[start - 1] != DOT or not 2 <= end - start <= LONGEST_EXTENSION or points[start - 2] == DOT:
        return False
    if kinds[points[start - 2]] == LETTER:
        return kinds[points[start - 3]] == LETTER and _capitals(points, letters, start, end) == end - start
    return kinds[points[start - 2]] != DIGIT  # type: ignore[no-any-return]


@step
def has_digit(points: Terms, kinds: Bytes, start: int, end: int) -> bool:
    for point in points[start:end]:  # noqa: SIM110 (Numba has no generators here)
        if kinds[point] == DIGIT:
            return True
    return False


@step
def _joint(points: Terms, folds: Ints, end: int, start: int) -> int:
    """The dot, hyphen or space that alone stands between two tokens, or 0. An underscore counts as a hyphen."""
    point = folds[points[end], 0] if start == end + 1 else 0
    return HYPHEN if point == UNDERSCORE else point if point in (DOT, HYPHEN, SPACE_POINT) else 0


@step
def _is_version(points: Terms, kinds: Bytes, start: int, end: int) -> bool:
    """A number that may belong to the word before it, and is no amount or time such as 1,500, 5%, 4th or 9:30."""
    if kinds[points[start]] != DIGIT:  # v2.1
        return points[start] | 32 == SMALL_V and points[end] == DOT and kinds[points[start + 1]] == DIGIT  # type: ignore[no-any-return]
    goes_on = points[end] in (COMMA, COLON) and kinds[points[end + 1]] == DIGIT
    is_number = end - start <= LONGEST_VERSION and kinds[points[end - 1]] == DIGIT
    return is_number and not goes_on and points[end] != PER_CENT


@step
def _name_before(points: Terms, kinds: Bytes, folds: Ints, tokens: Records, i: int) -> int:
    """The word that this number follows: the APT of APT-28, the Windows of Windows 11, the C++ of C++ 20."""
    name = i - 1
    while name >= 0 and tokens[name]["kind"] > FRAGMENT:
        name -= 1
    if name < 0 or kinds[points[tokens[name]["start"]]] != LETTER:
        return NO_NAME
    if tokens[name]["kind"] == CODE and has_digit(points, kinds, tokens[name]["start"], tokens[name]["end"]):
        return NO_NAME
    between = _joint(points, folds, tokens[name]["end"], tokens[i]["start"])
    if between == SPACE_POINT:
        return name if _is_version(points, kinds, tokens[i]["start"], tokens[i]["end"]) else NO_NAME
    return name if between and kinds[points[tokens[i]["start"]]] == DIGIT else NO_NAME


@step
def _extend(points: Terms, kinds: Bytes, folds: Ints, start: int, end: int, state: Record) -> None:
    """Add one part. In the family a year has a blank of its own, so that "Euro 2024" is no neighbour of "euro 5"."""
    digits = number = 0
    for at in range(start, end):
        is_digit = kinds[points[at]] == DIGIT
        for folded in folds[points[at]]:
            if folded:
                state["exact"] = mix(state["exact"], folded)
                state["family"] = state["family"] if is_digit else mix(state["family"], folded)
        digits, number = (digits + 1, (10 * number + folds[points[at], 0] - ZERO) % 10_000) if is_digit else (0, 0)
        if is_digit and kinds[points[at + 1]] != DIGIT:
            is_year = digits == 4 and 1900 <= number < 2100 and state["parts"] == 0
            state["family"] = mix(state["family"], YEAR if is_year else BLANK)


@step
def forget(state: Record) -> None:
    state["name"], state["end"] = NO_NAME, -2


@step
def read(
    points: Terms,
    kinds: Bytes,
    folds: Ints,
    letters: Records,
    tokens: Records,
    i: int,
    before: Record,
    foreign: bool,
    state: Record,
) -> None:
    """Take in a token with a digit. It goes on with the identifier before it, or begins a new one.

    `before` is the lexicon's entry for the token before it.
    """
    start, end = tokens[i]["start"], tokens[i]["end"]
    if tokens[i]["kind"] == SPELLING:
        state["is_identifier"] = False
        return
    between = _joint(points, folds, state["end"], start)
    if between in (DOT, HYPHEN):
        state["parts"], state["dots"] = state["parts"] + 1, state["dots"] + (between == DOT)
        if kinds[points[start - 2]] == DIGIT and kinds[points[start]] == DIGIT:
            state["exact"], state["family"] = mix(state["exact"], between), mix(state["family"], between)
    else:
        name = _name_before(points, kinds, folds, tokens, i)
        spaced = folds[points[start - 1], 0] not in (DOT, HYPHEN, UNDERSCORE)
        if spaced and (is_stop_word(before, foreign) or points[start - 1] == SLASH):  # Windows 10 and 11, Windows 10/11
            follows = state["end"] + 1 == (tokens[i - 1]["start"] if before["conjunction"] else start)
            is_listed = follows and kinds[points[start]] == DIGIT and is_capital(points[state["start"]], letters)
            name = state["name"] if is_listed else NO_NAME
        state["name"], state["start"], state["parts"], state["dots"] = name, start, 0, 0
        state["exact"] = state["family"] = SEED
        state["lettered"] = name != NO_NAME
        if name != NO_NAME:
            state["start"] = tokens[name]["start"]
            _extend(points, kinds, folds, state["start"], tokens[name]["end"], state)
            start += kinds[points[start]] != DIGIT  # past the v of v2.1
    _extend(points, kinds, folds, start, end, state)
    state["end"], state["lettered"] = end, state["lettered"] or tokens[i]["kind"] == CODE
    state["is_identifier"] = (state["lettered"] or state["dots"] > 1) and state["parts"] < MOST_PARTS
    is_amount = kinds[points[state["start"]]] == DIGIT and state["lettered"] and end - state["start"] > 2  # 4th, not 5G
    state["has_family"] = end - start <= LONGEST_IN_FAMILY and not is_amount
