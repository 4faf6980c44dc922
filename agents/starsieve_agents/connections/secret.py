"""Passwords and tokens, kept out of everything that is shown."""

from urllib.parse import quote

MASK = "***"

_spellings: set[str] = set()


class Secret:
    """Prints as a mask, and from its creation on `redact` hides its value in any text."""

    def __init__(self, value: str) -> None:
        self._value = value
        if value:
            _spellings.update((value, repr(value)[1:-1], quote(value, safe="")))

    def reveal(self) -> str:
        return self._value

    def __reduce__(self) -> tuple[type["Secret"], tuple[str]]:
        return Secret, (self._value,)  # so that a child process hides it too

    def __repr__(self) -> str:
        return MASK


def reveal(secret: Secret | None) -> str | None:
    return None if secret is None else secret.reveal()


def redact(text: str) -> str:
    """Mask every secret of this process. For text that other libraries wrote."""
    for spelling in sorted(_spellings, key=len, reverse=True):
        text = text.replace(spelling, MASK)
    return text
