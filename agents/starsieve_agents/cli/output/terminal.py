"""The consoles that commands share. Rich loads only when there is a terminal to draw on."""

import sys
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), *range(0xD800, 0xE000)], " ")


def printable(text: str) -> str:
    """One line, without the control characters by which a document could drive the terminal."""
    return text.translate(_CONTROLS)


@cache
def error_console() -> "Console":
    from rich.console import Console

    return Console(stderr=True, markup=False, emoji=False, highlight=False)


@cache
def result_console() -> "Console":
    """With both streams on the terminal they share a console, so that results scroll above a progress bar."""
    from rich.console import Console

    if sys.stdout.isatty() and sys.stderr.isatty():
        return error_console()
    return Console(markup=False, emoji=False, highlight=False)
