"""CSV that a spreadsheet opens as data: no cell of text is run as a formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
PIECE_CHARACTERS = 2**16


def csv_pieces(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    # Excel reads UTF-8 only after a byte-order mark. Quoted text stays one cell where the separator is a semicolon.
    piece = io.StringIO(newline="")
    piece.write("\ufeff")
    writer = csv.writer(piece, quoting=csv.QUOTE_NONNUMERIC)
    for row in chain([header], rows):
        writer.writerow(map(_inert, row))
        if piece.tell() > PIECE_CHARACTERS:
            yield piece.getvalue().encode()
            piece.seek(0)
            piece.truncate()
    yield piece.getvalue().encode()


def _inert(value: object) -> object:
    if isinstance(value, list | tuple):
        value = "; ".join(map(str, value))
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS) else value
