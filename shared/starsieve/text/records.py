"""What an analysis holds."""

import numpy as np

from starsieve.text.embedding_table import DIMENSIONS as DIMENSIONS
from starsieve.text.embedding_table import LENGTH
from starsieve.text.signatures import HASHES

EMBEDDING_LENGTH = float(LENGTH)  # a unit vector is stretched to this, and rounded to bytes
RARITY_PER_BIT = 8  # a term's rarity is this times minus log2 of the share of documents in which to expect it
URL_SALT = 0x2A5F3C71  # a word in the URL is a term of its own: examples and feedback can teach it, keywords miss it

# The kinds of term. `CVE-2024-3094` gives an IDENTIFIER, and a FAMILY in which its numbers are blank.
# A PART is a piece of a compound, or an n-gram of a script without spaces.
# An INCIDENTAL term says nothing of the subject, and is there for exact queries: the "net" of ".NET".
WORD, NUMBER, IDENTIFIER, FAMILY, PART, URL, INCIDENTAL = range(7)

DOCUMENT = np.dtype(
    [
        ("brief", "<u8"),
        ("known", "<f4"),  # the share of the text that the embedding table knows
        ("language", "S4"),  # empty if unknown
        ("embedding", "i1", DIMENSIONS),
        ("signature", "u1", HASHES),
    ],
    align=True,
)
# `start` and `length` are those of the first occurrence, in the composed title, text and URL with line breaks between.
TERM = np.dtype(
    [
        ("term", "<u4"),
        ("row", "<i4"),  # in the table of embeddings; 0 for none
        ("start", "<i4"),
        ("length", "u1"),
        ("count", "u1"),
        ("kind", "u1"),
        ("in_title", "?"),
        ("rarity", "u1"),
    ]
)
# The terms of one `word` are alternatives: its stems in the languages that it may be in.
KEYWORD_TERM = np.dtype(
    [
        ("term", "<u4"),
        ("word", "<i4"),
        ("start", "<i4"),
        ("length", "u1"),
        ("kind", "u1"),
        ("rarity", "u1"),
        ("row", "<i4"),
    ],
    align=True,
)
