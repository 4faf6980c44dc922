"""How well `duplicate_of` marks repeats, on Reuters and on altered copies of its stories.

python benchmarks/duplicates.py DATA
"""

import argparse
import html
import itertools
import random
from collections import Counter
from pathlib import Path

from labelled_corpora import read_rows

from starsieve import Filter

STRETCH = 10_000  # a profile finds repeats among this many deliveries


def word_pairs(row: dict) -> set[tuple[str, str]]:
    words = "".join(c if c.isalnum() else " " for c in f"{row.get('title', '')} {row['text']}".lower()).split()
    return set(itertools.pairwise(words))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="holds reuters/docs.jsonl.gz")
    rows = read_rows(parser.parse_args().data, "reuters")[: STRETCH - 1000]
    sieve = Filter()
    sieve.put_profile({"id": "all", "always": ["the", "vs", "of", "to", "in", "and", "said", "cts"]})
    decisions = sieve.process(rows)
    by_id, delivered = {row["id"]: row for row in rows}, {each.id: each.doc_id for each in decisions}
    counts, seen = Counter(), set()
    for decision in decisions:
        row = by_id[decision.doc_id]
        if (content := (row.get("title"), row["text"])) in seen:
            counts["exact repeats"] += 1
            counts["exact repeats marked"] += decision.duplicate_of is not None
        elif decision.duplicate_of:
            one, other = word_pairs(row), word_pairs(by_id[delivered[decision.duplicate_of]])
            counts["others marked"] += 1
            counts["others marked that share under half of their word pairs"] += len(one & other) < len(one | other) / 2
        seen.add(content)

    originals = random.Random(0).sample(
        [by_id[each.doc_id] for each in decisions if len(by_id[each.doc_id]["text"]) > 500], 300
    )
    changes = {
        "as HTML under another URL": lambda row: {
            "url": f"https://example.org/{row['id']}",
            "html": f"<h1>{html.escape(row.get('title', ''))}</h1><p>{html.escape(row['text'])}",
        },
        "with another title and a closing line": lambda row: {
            "title": "Corrected",
            "text": row["text"] + " This item corrects a figure in the third paragraph.",
        },
    }
    for name, change in changes.items():
        counts[f"of 300 copies {name}, marked"] = sum(
            each.duplicate_of is not None for each in sieve.process(map(change, originals))
        )
    print(f"{len(decisions):,} stories", *(f"{count:5} {name}" for name, count in counts.items()), sep="\n")


if __name__ == "__main__":
    main()
