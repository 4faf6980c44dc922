"""More words for the widely written languages, from the word lists of the Tesseract OCR engine.

A model's vocabulary has a few thousand words of each language, and lacks many that name a topic, such as "Weizen".
"""

import math
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from transformers import AutoTokenizer
from vocabulary import SPACED, UNSPACED, Word, fold, written_in

# How many words to add for each of Tesseract's languages.
SHORT_WORDS = (
    dict.fromkeys(["deu", "jpn"], 13_000)
    | dict.fromkeys(["fra", "spa", "rus", "ara"], 9000)
    | dict.fromkeys(["por", "ita", "kor", "tur", "pol", "nld"], 6000)
    | dict.fromkeys(["hin", "tha", "ukr", "heb", "ind", "swe", "ces", "ell", "fas"], 3000)
    | dict.fromkeys(["dan", "nor", "fin", "hun", "ron", "bul", "hrv", "slk"], 1500)
)
OTHER_WORDS = (
    dict.fromkeys(["ara", "rus"], 8000)
    | {"deu": 10_000, "fra": 5000, "spa": 5000}
    | dict.fromkeys(["por", "ita", "tur", "pol", "nld", "ukr"], 2500)
)
ARABIC_PREFIXES = ("", "ال", "وال", "بال", "لل", "و", "ب", "ل")  # a common noun is listed with most of them
WORDS_IN_VOCABULARIES = 8000  # of one language, roughly; the added words rank after them


def stems(word: str, shortest: int) -> list[str]:
    """The word, and what is left of it without an ending of one or two letters."""
    return [word[:length] for length in range(len(word), max(len(word) - 2, min(shortest, len(word))) - 1, -1)]


def read(tessdata: Path, language: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        unpack = ["combine_tessdata", "-u", str(tessdata.resolve() / f"{language}.traineddata"), "part."]
        for command in unpack, ["dawg2wordlist", "part.lstm-unicharset", "part.lstm-word-dawg", "words"]:
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return Path(folder, "words").read_text(encoding="utf-8").split()


def commonest_first(listed: list[str], known: set[str], short: bool) -> list[str]:
    """The lists have no counts. But a common word is listed in capitals too, and has many inflections."""
    spellings = defaultdict(list)
    for word in listed:
        spellings[fold(word)].append(word)
    family = Counter(
        word[:length] for word in map(fold, listed) for length in range(max(2, len(word) - 5), len(word) + 1)
    )
    new = [word for word in spellings if word not in known and (len(word) > 3 or (len(word) > 1 and word >= "\u0590"))]
    inflections = {word: math.log(family[word[: max(5, len(word) - 2)]]) for word in new}
    if short:
        new = sorted(new, key=lambda word: -len(spellings[word]) - inflections[word])[:60_000]
    usual = [min(spellings[word], key=lambda form: sum(map(str.isupper, form))) for word in new]
    if short:
        bonuses = [
            -len(ids) for ids in AutoTokenizer.from_pretrained("sentence-transformers/LaBSE")(usual)["input_ids"]
        ]
    else:
        bonuses = [2 * sum(prefix + word.removeprefix("ال") in spellings for prefix in ARABIC_PREFIXES) for word in new]
    scores = [
        2 * len(spellings[word]) + inflections[word] + 0.6 * math.log(family[word]) + bonus
        for word, bonus in zip(new, bonuses, strict=True)
    ]
    return [word for _, word in sorted(zip(scores, usual, strict=True), reverse=True)]


def additions(tessdata: Path, known: Iterable[str], short: bool) -> Iterator[Word]:
    """One inflection of a word is enough: the others will find it by its stem."""
    covered = {stem for word in known for stem in stems(word, 6)}
    for language, quota in (SHORT_WORDS if short else OTHER_WORDS).items():
        rank = 0
        for word in commonest_first(read(tessdata, language), covered, short):
            key = fold(word)
            if (
                rank < quota
                and covered.isdisjoint(stems(key, 6))
                and (written_in(key, SPACED) or written_in(key, UNSPACED))
            ):
                covered.update(stems(key, 6))
                rank += 1
                yield Word(word, 0.05 / (WORDS_IN_VOCABULARIES + rank))


def listed_words(tessdata: Path, known: Collection[str]) -> list[Word]:
    """Words of few pieces are the likeliest to be common. But that misses long ones, such as "землетрясение"."""
    short = list(additions(tessdata, known, short=True))
    return short + list(additions(tessdata, [*known, *(fold(word.spelling) for word in short)], short=False))
