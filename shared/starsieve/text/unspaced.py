"""The words of scripts without spaces, as the table of embeddings cuts them. They give vectors, but no terms."""

import numpy as np

from starsieve.kernels.compiled import Bytes, Ints, Records, Terms, kernel
from starsieve.text.characters import IDEOGRAPH, KINDS, LETTERS, UNSPACED
from starsieve.text.embedding import PIECE, segment
from starsieve.text.embedding_table import table
from starsieve.text.lexicon import rarities
from starsieve.text.tokens import CHARACTER, FRAGMENT, LINE_BREAK, Tokens

RATED_PIECE = np.dtype([*PIECE.descr, ("rarity", "u1")], align=True)


def pieces_of(tokens: Tokens) -> Records:
    """In order. Together they cover every letter of such a script, and their positions count in `tokens.joined`."""
    room = 0 if tokens.joined.text.isascii() else 2 * len(tokens.rows)
    runs, positions = np.empty(room, np.uint32), np.empty(room, np.int32)
    length = room and _copy_runs(tokens.joined.points, tokens.rows, KINDS, LETTERS, runs, positions)
    if not length:
        return np.empty(0, RATED_PIECE)
    found = segment(runs[:length].tobytes().decode("utf-32-le").split("\n")).records
    pieces = np.empty(len(found), RATED_PIECE)
    pieces["start"], pieces["end"] = positions[found["start"]], positions[found["end"] - 1] + 1
    pieces["row"], pieces["weight"] = found["row"], found["weight"]
    pieces["rarity"] = rarities(np.exp(-table().costs[found["row"]]))
    return pieces


@kernel
def _copy_runs(points: Terms, tokens: Records, kinds: Bytes, letters: Records, runs: Terms, positions: Ints) -> int:
    length = 0
    for i in range(len(tokens)):
        at = tokens[i]["start"]
        if tokens[i]["kind"] in (CHARACTER, FRAGMENT) and kinds[points[at]] in (IDEOGRAPH, UNSPACED):
            if length and positions[length - 1] != at - 1:
                runs[length] = LINE_BREAK
                length += 1
            runs[length], positions[length] = letters[points[at]]["small"], at
            length += 1
    return length
