"""How well and how fast the main content of pages is found, beside all their visible text by selectolax.

    python benchmarks/main_content.py DATA

DATA holds articles/docs.jsonl.gz: pages, each with its `html` and the true text of its `article`.
Precision and recall count runs of four words, and are means over the pages. Speed is by processor time.
"""

import re
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import harmonic_mean, mean, median

from labelled_corpora import read_rows
from selectolax.lexbor import LexborHTMLParser

from starsieve.text.markup import marks, read_html

RUNS = 7


def main_content(html: str) -> str:
    return read_html(html).text


def visible_text(html: str) -> str:
    tree = LexborHTMLParser(html)
    tree.strip_tags(["title", "script", "style", "template", "noscript", "svg", "iframe"])
    return " ".join(tree.text(separator=" ").split())


def runs_of_four(text: str) -> Counter:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + 4]) for start in range(max(1, len(words) - 3)))


def main(data: Path) -> None:
    rows = read_rows(data, "articles")
    for extract in (main_content, visible_text):
        rates = []
        for _ in range(RUNS):
            marks._mark.cache_clear()  # as if every site were new
            start = time.process_time()
            texts = [extract(row["html"]) for row in rows]
            rates.append(len(rows) / (time.process_time() - start))
        pairs = [(runs_of_four(text), runs_of_four(row["article"])) for text, row in zip(texts, rows, strict=True)]
        precision = mean((kept & true).total() / kept.total() for kept, true in pairs)
        recall = mean((kept & true).total() / true.total() for kept, true in pairs)
        scores = f"F1 {harmonic_mean([precision, recall]):.3f}  precision {precision:.3f}  recall {recall:.3f}"
        print(f"{extract.__name__:14}{scores}  {median(rates):,.0f} pages a second")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
