"""The shipped facts about languages, which `training/languages/build.py` makes. Each is read when first needed."""

from functools import cache
from hashlib import blake2b
from importlib.resources import files

import numpy as np

from starsieve.errors import UnreadableState
from starsieve.kernels.compiled import Records

FORMAT = 1
FILE = files("starsieve") / "data" / "languages.npz"


def array(name: str) -> Records:
    """Empty if there is none of this name."""
    with FILE.open("rb") as file, np.load(file) as data:
        if data["format"] != FORMAT:
            raise UnreadableState(f"the language data have format {data['format']}; this version reads {FORMAT}")
        found: Records = data.get(name, np.zeros(0, np.uint8))
        return found


@cache
def word_list(kind: str, language: str) -> frozenset[str]:
    """Empty if the language has no list of this kind."""
    return frozenset(array(f"{kind}-{language}").tobytes().decode().split())


def digest() -> str:
    return blake2b(FILE.read_bytes(), digest_size=8).hexdigest()
