"""Lists of words: stop words, and the words that compounds are made of."""

import math
import re
from collections import Counter
from pathlib import Path
from zipfile import ZipFile

import stopwordsiso

from starsieve.text.characters import fold, lower
from starsieve.text.identification import LONGEST
from starsieve.text.stemming import snowball

SNOWBALL_LISTS = {
    "da": "danish",
    "de": "german",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ru": "russian",
    "sv": "swedish",
}
LUCENE_LISTS = {code: code for code in "ar bg bn ca el et eu fa ga hi hy id lt lv ne ro sr ta te tr".split()}  # noqa: SIM905
LUCENE_LISTS |= {"cs": "cz", "hr": "sr", "ms": "id"}
# The longer words of these lists include many nouns.
SHORT_WORDS_ONLY = {"af": 3, "eo": 3, "he": 4, "mr": 4, "pl": 3, "sk": 3, "sl": 3, "st": 4, "uk": 4}
# Words on those lists by which somebody may well search, and function words that they lack.
KEPT = {"cs": "článku články strana téma tipy zprávy", "de": "weg würde", "ru": "жизнь человек", "sv": "vår"}
ADDED = {"de": "dass wurde wurden", "fr": "a est", "yi": "און די דער דאס פון אין מיט צו איז א אן ניט נישט אויף פאר"}

SHORTEST_PART, LONGEST_PART, LONGEST_AFFIX, LONGEST_PREFIX = 2, 14, 7, 3
# A short string is too easily found in a word by chance, so it must be a common word: its share of all letters.
LEAST_SHARES = {2: 3e-6, 3: 1.5e-6, 4: 2e-7}
LOPSIDED = 10


def stop_words(lucene: Path) -> dict[str, set[str]]:
    files = {code: f"snowball/{name}_stop.txt" for code, name in SNOWBALL_LISTS.items()}
    files |= {code: f"{name}/stopwords.txt" for code, name in LUCENE_LISTS.items()}
    with ZipFile(lucene) as jar:
        texts = {
            code: jar.read(f"org/apache/lucene/analysis/{name}").decode("utf-8-sig") for code, name in files.items()
        }
    lists = {code: re.sub(r"[|#].*", "", text).split() for code, text in texts.items()}
    for code, longest in SHORT_WORDS_ONLY.items():
        lists[code] = [word for word in stopwordsiso.stopwords(code) if len(word) <= longest]
    return {
        code: {
            spelling
            for word in set(lists.get(code, []) + ADDED.get(code, "").split()).difference(KEPT.get(code, "").split())
            for spelling in (lower(word), fold(word))
        }
        for code in sorted(lists | ADDED)
    }


def compound_parts(language: str, listed: list[str], shares: Counter[str], stop: set[str], size: int) -> set[str]:
    """The likeliest words that are no affixes, and no compounds of others."""
    words = {word for word in listed if word.isalpha() and word not in stop}
    stem = snowball(language)
    words |= {  # a list may have only the plural
        word[:-cut] for word in words for cut in (1, 2) if len(word) > 7 and fold(word[:-cut]) == fold(stem(word))
    }
    starts, ends = Counter[str](), Counter[str]()
    for word in words:
        for length in range(SHORTEST_PART, min(LONGEST_AFFIX, len(word) - 3) + 1):
            starts[word[:length]] += 1
            ends[word[-length:]] += 1

    def is_affix(word: str) -> bool:
        """Lists have the halves of hyphenated words. A true word begins other words, and ends them too."""
        as_start, as_end = max(starts[word], starts[word[: max(len(stem(word)), 4)]]), ends[word]
        is_prefix = len(word) <= LONGEST_PREFIX and as_start > 3 * LOPSIDED * (as_end + 2)
        return is_prefix or as_end > LOPSIDED * (as_start + 2)

    likely = {word: _share(word, shares) for word in words if SHORTEST_PART <= len(word) <= LONGEST_PART}
    likely = {word: share for word, share in likely.items() if share > LEAST_SHARES.get(len(word), 0)}
    parts = {word for word in likely if not is_affix(word) and (len(word) > 2 or not word.isascii())}
    parts = {
        word
        for word in parts
        if not any(word[:cut] in parts and word[cut:] in parts for cut in range(5, len(word) - 4))
    }
    # The model of letters expects too little of long words.
    return set(sorted(parts, key=lambda word: (-math.log(likely[word]) - len(word), word))[:size])


def _share(word: str, shares: Counter[str]) -> float:
    padded = f" {word} "
    share = shares[padded[:LONGEST]]
    for end in range(LONGEST + 1, len(padded) + 1):
        share *= (shares[padded[end - LONGEST : end]] + 3e-8) / (shares[padded[end - LONGEST : end - 1]] + 1e-6)
    return share if len(word) < 5 else max(share, 1e-30)
