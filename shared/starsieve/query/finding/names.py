"""The ways in which a name may be written, and what must or must not stand around it."""

import re

from msgspec import Struct

from starsieve.query.finding.wildcards import fits
from starsieve.query.letters import ALPHANUMERIC, LETTER, UNSPACED
from starsieve.text.characters import fold

JOINT = re.compile(rf"(?<={LETTER})[-‐‑._'’](?={ALPHANUMERIC})|(?<=\d)[-‐‑._](?={LETTER})|(?<={LETTER}{{3}}) (?=\d)")
CODE = re.compile(rf"\b({LETTER}{{3,}})(\d{{1,4}})\b")
INITIALS = re.compile(rf"(?<![\w.]){LETTER}(?:\.{LETTER})+(?!\w)")
# A star beside a script without spaces, and the kind of a hash.
NEEDLESS = re.compile(rf"^(?i:md5|sha\d+):|(?<=[{UNSPACED}])\*+|\*+(?=[{UNSPACED}])")
LEAD = re.compile(r"[.#@$＃＠/\\-](?=[\w*])")
TRAIL = re.compile(r"(?<=\w)(?:\+{1,2}|[#%])$")
V_OR_NOT = re.compile(r"(?<!\S)(?:[vV](?=\d+\.\d)|(?=\d+\.\d+\.\d))")
VERSION = re.compile(rf"\d\.\d|{LETTER}[-‐‑_]?\d\d?$")


class Surroundings(Struct, frozen=True, gc=False):
    """What the words of a name leave unsaid."""

    lead: str = ""  # as in .NET, #oil and @handle
    trail: str = ""  # as in Disney+
    is_version: bool = False  # 2.4.1 is not found in 2.4.1.7, nor GPT-4 in GPT-4.5
    initials: str = ""  # U.S. is US, but not us
    letters: str = ""  # with the case that they must have
    letters_if_attached: str = ""  # .NET is found in ASP.NET, but not in example.net

    def fit(self, text: str, start: int, end: int) -> bool:
        before, after, found = fold(text[max(start - 2, 0) : start]), fold(text[end : end + 3]), text[start:end]
        if not before.endswith(self.lead) or self.initials not in found:
            return False
        if not (after.startswith(self.trail) or found.endswith(self.trail)):
            return False
        if self.is_version and (
            (found[0].isdigit() and re.fullmatch(r"\d\.", before)) or (found[-1].isdigit() and re.match(r"\.\d", after))
        ):
            return False
        if self.lead in ("#", "@") and re.match(r"_\w", after):
            return False
        letters = self.letters
        if self.lead not in ("", "/", "\\") and re.match(ALPHANUMERIC, before[:-1]):
            if self.lead not in ".#$":
                return False
            letters = self.letters_if_attached or letters
        return not letters or bool(fits(letters)(_cased(found)))


ANYWHERE = Surroundings()


def spellings(name: str, exact: bool) -> dict[str, Surroundings]:
    """
    >>> [*spellings("Node.js", False)], [*spellings("APT28", False)]
    (['Node.js', 'Nodejs'], ['APT28', 'APT-28'])
    """
    if not exact and (name.replace(" ", "").isalpha() or (name.isalnum() and len(name) > 24)):  # words, or a hash
        return {name: ANYWHERE}
    name = NEEDLESS.sub("", name)
    lead = fold(name[0]) if LEAD.match(name) else ""
    trail = found[0] if (found := TRAIL.search(name)) else ""
    is_version = bool(VERSION.search(name)) and not name.endswith("*")
    cases = (_cased(name) if exact else "", _cased(name) if lead == "." else "")
    around = _shared(lead, trail, is_version, "", *cases)
    initials = found[0].replace(".", "").upper() if "." in name and (found := INITIALS.search(name)) else ""
    others = {
        JOINT.sub("", name): _shared(lead, trail, is_version, initials, *cases),
        CODE.sub(r"\1-\2", name): around,
        name.replace(" & ", " and "): around,
        V_OR_NOT.sub(lambda found: "" if found[0] else "v", name): around,
    }
    return {name: around} | {other: its for other, its in others.items() if other != name}


def _shared(*fields: object) -> Surroundings:
    around = Surroundings(*fields)  # type: ignore[arg-type]
    return ANYWHERE if around == ANYWHERE else around


def _cased(text: str) -> str:
    """Letters, digits and wildcards, folded but for their case."""
    return "".join(
        fold(each).upper() if each.isupper() else fold(each) for each in text if each.isalnum() or each in "*?"
    )
