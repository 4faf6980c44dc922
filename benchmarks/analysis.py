"""How fast pages are analysed, on one core, and how often their language is found.

Speed is taken on labelled sets (see labelled_corpora.py), first with no word known and then again. Accuracy is taken
on a folder of files named CODE.txt, each with one sentence in that language on every line.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from labelled_corpora import read_rows

from starsieve.text import reading
from starsieve.text.analysis import analyse, unpack
from starsieve.text.lexicon import Lexicon
from starsieve.text.pages import Page

CORPORA = ["reuters", "20newsgroups", "ttc3600-tr", "masakhanews-fr", "thucnews"]
BATCH = 500
HEADLINE_WORDS = 6


def microseconds(pages: list[Page]) -> float:
    start = time.process_time()
    for first in range(0, len(pages), BATCH):
        analyse(pages[first : first + BATCH])
    return (time.process_time() - start) / len(pages) * 1e6


def speed(data: Path, corpora: list[str]) -> None:
    print("| set | characters | µs, first pass | µs, words known |\n|---|--:|--:|--:|")
    for name in corpora:
        pages = [Page(row["id"], row.get("title", ""), row["text"], row.get("url")) for row in read_rows(data, name)]
        analyse(pages[:BATCH])  # loads the kernels and the tables
        reading.LEXICON = Lexicon()
        length = np.mean([len(page.title) + len(page.text) for page in pages])
        print(f"| {name} | {length:,.0f} | {microseconds(pages):.0f} | {microseconds(pages):.0f} |")


def accuracy(sentences: Path) -> None:
    print(f"| language | sentences | first {HEADLINE_WORDS} words |\n|---|--:|--:|")
    for path in sorted(sentences.glob("*.txt")):
        whole = path.read_text(encoding="utf-8").splitlines()
        shares = [
            np.mean(unpack(analyse([Page(0, text) for text in texts])).documents["language"] == path.stem.encode())
            for texts in (whole, [" ".join(text.split()[:HEADLINE_WORDS]) for text in whole])
        ]
        print(f"| {path.stem} | {shares[0]:.1%} | {shares[1]:.1%} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of labelled sets")
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--sentences", type=Path, help="the folder of sentences by language")
    arguments = parser.parse_args()
    if arguments.data:
        speed(arguments.data, arguments.corpora)
    if arguments.sentences:
        accuracy(arguments.sentences)
