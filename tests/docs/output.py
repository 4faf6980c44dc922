"""What a command prints on a terminal, and whether that is what a page shows."""

import os
import re
from contextlib import suppress
from threading import Thread

from rich.text import Text

COLUMNS = 120
LEFT_OUT = "…"


class Terminal:
    """Give `screen` to a process as its output. `text` is whole once the process and the `with` block have ended."""

    def __enter__(self):
        self._reading_end, self.screen = os.openpty()
        self._printed = bytearray()
        self._reader = Thread(target=self._read, daemon=True)
        self._reader.start()
        return self

    def __exit__(self, *_):
        os.close(self.screen)
        self._reader.join()
        os.close(self._reading_end)

    @property
    def text(self):
        return Text.from_ansi(self._printed.decode(errors="replace").replace("\r\n", "\n")).plain

    def _read(self):
        with suppress(OSError):  # how Linux says that the last writer has gone
            while chunk := os.read(self._reading_end, 65536):
                self._printed += chunk


def agrees(shown, printed):
    """Line for line, but for spacing, empty lines and tables' rules. `…` stands for any part of one line."""
    pattern = ".*".join(map(re.escape, _plain(shown).split(LEFT_OUT)))
    return re.fullmatch(pattern, _plain(printed)) is not None


def _plain(text):
    return "\n".join(filter(None, (" ".join(line.replace("─", "").split()) for line in text.splitlines())))
