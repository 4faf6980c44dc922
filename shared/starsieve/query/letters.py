"""Classes of characters, for the regular expressions that read queries and find indicators."""

import unicodedata

# The scripts in which a name can stand right beside other words.
UNSPACED = (
    "\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u2e80-\ua4cf\uac00-\ud7ff\uf900-\ufaff\uff66-\uffdc\U00020000-\U000323af"
)
LETTER = rf"[^\W\d_{UNSPACED}]"
ALPHANUMERIC = rf"[^\W_{UNSPACED}]"


def has_words(text: str) -> bool:
    """An emoji counts as one."""
    return any(character.isalnum() or unicodedata.category(character) == "So" for character in text)
