"""What conditions cost by themselves, in CPU time: to put, for each document, and on the longest text allowed.

python benchmarks/query_speed.py DATA
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from time import process_time

from labelled_corpora import read_rows

from starsieve.messages import Profile, limits
from starsieve.query.conditions import compile_conditions
from starsieve.query.index import ConditionIndex
from starsieve.text.analysis import Analyses, analyse, unpack
from starsieve.text.pages import Page, accept

BATCH = 500
LONG_TEXTS = {
    "bank NEAR/5 fraud": "bank x y z w v u fraud a b c d e f ",
    "*a*a*a*a*b": "a",
    "acqui*": "acquired bank ",
    "192.0.2.0/24 OR 2001:db8::/32": "seen from 192.0.2.7 and from 2001:db8::7, ",
    "evil.example": "a.",
    '"a a b"': "a ",
}


def workloads(texts: list[str], rng: random.Random) -> Iterator[tuple[str, list[dict]]]:
    stories = [re.findall(r"\b[a-z]{4,}\b", text.lower()) for text in texts]
    counts = Counter(word for words in stories for word in set(words))
    stories = [
        rare for words in stories if len(rare := sorted({w for w in words if 2 < counts[w] < len(texts) / 100})) > 5
    ]
    words = sorted({word for each in stories for word in each})
    for shape in ("{} AND ({} OR {})", '"{} {}" OR exact:{}', "{} NEAR/5 ({} OR {})", "{}* AND (*{} OR {}*)"):
        queries = [{"query": shape.format(*rng.sample(rng.choice(stories), 3))} for _ in range(10_000)]
        yield f"10,000 of {shape.format(*'abc')}", queries
    yield "2,000 alternatives", [{"query": " OR ".join(rng.sample(words, 2000))}]
    for name, entry in {
        "names": lambda i: f"{rng.choice(words).title()} {rng.choice(words).title()}",
        "domains": lambda i: f"{rng.choice(words)}{i}.com",
        "ranges": lambda i: f"{i % 200}.{i // 200 % 256}.{rng.randrange(256)}.0/{rng.randrange(20, 29)}",
        "CVE ids": lambda i: f"CVE-{2000 + i % 25}-{1000 + i // 25}",
        "hashes": lambda i: rng.randbytes(32).hex(),
    }.items():
        yield f"100,000 watched {name}", [{"always": [entry(i) for i in range(limits.WATCHED)]}]


def indexed(profiles: list[dict]) -> ConditionIndex:
    index = ConditionIndex()
    for row, fields in enumerate(profiles):
        index.put(row, compile_conditions(Profile(str(row), **fields)))
    return index


def batch(documents: list[dict]) -> tuple[list[Page], Analyses]:
    pages = [accept(document) for document in documents]
    return pages, unpack(analyse(pages))


def deliveries(index: ConditionIndex, pages: list[Page], analyses: Analyses) -> int:
    found = index.find(pages, analyses)
    return sum(len(found.matches(pairs[found.refusals(pairs) == 0])[0]) for pairs in (found.queried, found.watched))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="holds reuters/docs.jsonl.gz")
    rows = read_rows(parser.parse_args().data, "reuters")[:8000]
    batches = [batch(rows[i : i + BATCH]) for i in range(0, len(rows), BATCH)]
    deliveries(indexed([{"query": "oil NEAR/1 pric*"}]), *batches[0])  # compiles the kernels
    for name, profiles in workloads([row["text"] for row in rows], random.Random(0)):
        began = process_time()
        index = indexed(profiles)
        deliveries(index, *batches[0])
        ready = process_time()
        count = sum(deliveries(index, *each) for each in batches[1:])
        each, matches = (process_time() - ready) / (len(rows) - BATCH), count / (len(rows) - BATCH)
        print(f"{name:34} ready in {ready - began:5.2f} s, {each * 1e6:6.1f} µs and {matches:5.1f} matches a document")
    for query, piece in LONG_TEXTS.items():
        index, long = indexed([{"query": query}]), batch([{"text": piece * (limits.TEXT_CHARACTERS // len(piece))}])
        began = process_time()
        deliveries(index, *long)
        print(f"{query:34} {process_time() - began:5.1f} s on 16 million characters of {piece!r}", flush=True)


if __name__ == "__main__":
    main()
