"""Average precision of the embedding alone, when a corpus is ranked for each of its topics.

The data folder is as for `labelled_corpora`. A topic's `title_en` in topics.jsonl is its name in English.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import orjson
from labelled_corpora import read_rows, read_statements
from sklearn.metrics import average_precision_score

from starsieve.mfrc.partition import unit_rows
from starsieve.text.analyser import Analyser

ENGLISH = "reuters 20newsgroups npl ag-news headlines-2022 crisislex-t26 stackoverflow banking77 cisi ohsumed"
WORLD = "sib200-de sib200-ru sib200-ar sib200-ja sib200-hi masakhanews-fr ttc3600-tr tnews-zh"
FEWEST_RELEVANT = 12
MOST_TOPICS = 50


def embed(texts: list[str]) -> np.ndarray:
    return unit_rows(Analyser().count(texts).embeddings.astype(np.float32))


def english_names(data: Path, name: str) -> dict[str, str]:
    path = data / name / "topics.jsonl"
    topics = map(orjson.loads, path.read_bytes().splitlines() if path.exists() else [])
    return {topic["id"]: topic["title_en"] for topic in topics if "title_en" in topic}


def measure(data: Path, name: str, most: int) -> list[float]:
    random, rows = np.random.default_rng(0), read_rows(data, name)
    rows = [rows[row] for row in random.permutation(len(rows))[:most]]
    sizes = Counter(label for row in rows for label in row["labels"])
    topics = sorted(label for label, size in sizes.items() if size >= FEWEST_RELEVANT)[:MOST_TOPICS]
    relevant = np.array([[topic in row["labels"] for row in rows] for topic in topics])
    documents = embed([f"{row.get('title', '')}\n{row['text']}" for row in rows])
    documents = unit_rows(documents - documents.mean(axis=0))
    statements = read_statements(data, name)
    own, english = (
        embed([names.get(topic, topic.replace(".", " ").replace("_", " ")) for topic in topics])
        for names in (statements, statements | english_names(data, name))
    )
    best = np.argsort(-own @ documents.T)[:, : len(rows) // 100]
    examples = np.array([random.choice(np.flatnonzero(each), 3, replace=False) for each in relevant])
    queries = own, own + unit_rows(documents[best].sum(axis=1)), english, documents[examples].sum(axis=1)
    return [average_precision_score(relevant.T, documents @ query.T) for query in queries]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", type=int, default=5000, help="at most so many of each corpus")
    args = parser.parse_args()
    print(f"{'':16}  name  +PRF  English name  3 examples")
    for suite in ENGLISH, WORLD:
        scores = {name: measure(args.data, name, args.documents) for name in suite.split()}
        for name, row in (scores | {"mean": np.mean(list(scores.values()), axis=0)}).items():
            print("{:16} {:.3f} {:.3f} {:13.3f} {:11.3f}".format(name, *row), flush=True)


if __name__ == "__main__":
    main()
