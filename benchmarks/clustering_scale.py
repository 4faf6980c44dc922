"""Time and peak memory of `cluster_pages`, from documents to topics, for 10,000 and 100,000 pages on one core.

The pages are drawn from 20 Newsgroups, Reuters and WebKB, and each has lost a random tenth of its words.
"""

import argparse
import random
import resource
import time
from pathlib import Path
from statistics import median

from labelled_corpora import for_filtering
from msgspec import structs
from threadpoolctl import threadpool_limits

from starsieve import cluster_pages
from starsieve.text.pages import Page


def varied(pages: list[Page], count: int) -> list[Page]:
    rng = random.Random(0)
    return [
        structs.replace(page, id=number, text=" ".join(word for word in page.text.split() if rng.random() < 0.9))
        for number, page in enumerate(rng.choices(pages, k=count))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    threadpool_limits(1)
    source = [page for name in ("20newsgroups", "reuters", "webkb") for page in for_filtering(args.data, name).pages]
    cluster_pages(source[:100])  # loads the kernels
    for count in args.pages:
        pages = varied(source, count)
        for k in (20, None):
            seconds = []
            for seed in range(args.rounds):
                began = time.perf_counter()
                topics = cluster_pages(pages, k, seed).topics
                seconds.append(time.perf_counter() - began)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            print(f"{count:,} pages, k={k}: {len(topics)} topics, {median(seconds):.1f} s, peak so far {peak:.2f} GB")


if __name__ == "__main__":
    main()
