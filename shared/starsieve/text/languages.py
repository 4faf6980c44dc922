"""The languages that documents can be found to be in, and the many ways to name one."""

import re
from contextlib import suppress
from functools import lru_cache

# By the start of their letters' Unicode names. Where several languages share a script, the first is the likeliest.
SCRIPTS = {
    tuple(script.split()): languages.split()
    for script, languages in {
        "LATIN": "en es de fr pt it nl tr pl id sv vi ro cs hu da no fi hr sk ca ms fil sl lt lv et sq az sw af is eu "
        "cy ga so yo eo st",
        "CYRILLIC": "ru uk bg sr kk be mk mn",
        "ARABIC": "ar fa ur",
        "DEVANAGARI": "hi mr ne",
        "HEBREW": "he yi",
        "CJK": "zh",
        "HIRAGANA KATAKANA": "ja",
        "HANGUL": "ko",
        "GREEK": "el",
        "THAI": "th",
        "ARMENIAN": "hy",
        "GEORGIAN": "ka",
        "BENGALI": "bn",
        "GUJARATI": "gu",
        "GURMUKHI": "pa",
        "TAMIL": "ta",
        "TELUGU": "te",
        "KANNADA": "kn",
        "MALAYALAM": "ml",
        "SINHALA": "si",
        "ETHIOPIC": "am",
        "KHMER": "km",
        "LAO": "lo",
        "MYANMAR": "my",
        "TIBETAN": "bo",
    }.items()
}
LANGUAGES = tuple(language for languages in SCRIPTS.values() for language in languages)
NORWEGIAN = ("nb", "nn")  # its two written forms
NO_LANGUAGE = (None, "und", "mul", "mis", "zxx")


def identifiable() -> frozenset[str]:
    """The codes that identification can give. A document's own `language` can be any other."""
    return frozenset(LANGUAGES)


@lru_cache(1024)
def language_code(text: str) -> str | None:
    """The shortest ISO 639 code of a language that is given by a tag or by name. None if it is no language.

    >>> [language_code(text) for text in ("de-AT", " DE ", "ger", "German", "Deutsch", "pt_BR", "iw", "n/a")]
    ['de', 'de', 'de', 'de', 'de', 'pt', 'he', None]
    """
    if text in LANGUAGES:
        return text
    from langcodes import Language  # slow to import, and most streams do without it

    text, found = text.strip(), None
    with suppress(ValueError):
        tagged = Language.get(re.split(r"[-_,;]", text)[0])
        found = tagged if tagged.is_valid() else None
    with suppress(LookupError):
        found = found or (Language.find(text) if len(text) > 3 or not text.isascii() else None)
    code = found.prefer_macrolanguage().language if found else None
    return "no" if code in NORWEGIAN else None if code in NO_LANGUAGE else code
