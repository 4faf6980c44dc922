"""The labelled sets of the benchmarks.

The data folder holds NAME/docs.jsonl.gz: documents, each with a list of `labels`.
"""

import gzip
from collections import Counter
from pathlib import Path

import orjson

from starsieve.evaluation.labelled import Labelled

WEBKB_CLASSES = {"student", "faculty", "course", "project"}


def read_rows(data: Path, name: str) -> list[dict]:
    with gzip.open(data / name / "docs.jsonl.gz") as lines:
        rows = [orjson.loads(line) for line in lines]
    # Reuters stories outside the ModApte split were often never given their topics.
    return [row for row in rows if "split" not in row or (row["text"] and row["split"] != "unused")]


def read_statements(data: Path, name: str, in_english: bool = False) -> dict[str, str]:
    """What each label means, where NAME/topics.jsonl says so."""
    path = data / name / "topics.jsonl"
    topics = map(orjson.loads, path.read_bytes().splitlines() if path.exists() else [])
    titles = ((topic, topic.get("title_en" if in_english else "title", topic["title"])) for topic in topics)
    return {topic["id"]: f"{title} {topic.get('description', '')}".strip() for topic, title in titles}


def for_filtering(data: Path, name: str) -> Labelled:
    return Labelled.of((row, row["labels"]) for row in read_rows(data, name))


def for_clustering(data: Path, name: str) -> Labelled:
    """Of WebKB the MFRC paper's four classes, and of Reuters the 40 largest topics' stories that have no other."""
    rows = read_rows(data, name)
    if name == "webkb":  # its stored anchors also come from pages outside these classes
        rows = [row | {"anchors": []} for row in rows if row["labels"][0] in WEBKB_CLASSES]
    if name == "reuters":
        rows = [row for row in rows if len(row["labels"]) == 1]
        largest = dict(Counter(row["labels"][0] for row in rows).most_common(40))
        rows = [row for row in rows if row["labels"][0] in largest]
    return Labelled.of((row, row["labels"]) for row in rows)
