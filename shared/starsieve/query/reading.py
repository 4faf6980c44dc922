"""What matching needs from `starsieve.text`."""

import unicodedata

UNSPACED = (
    "\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u2e80-\ua4cf\uac00-\ud7ff\uf900-\ufaff\uff66-\uffdc\U00020000-\U000323af"
)


def has_words(text: str) -> bool:
    return any(character.isalnum() or unicodedata.category(character) == "So" for character in text)
