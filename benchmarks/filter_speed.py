"""The library's speed on one core, beside two peers that only threshold a TF-IDF cosine.

    python benchmarks/filter_speed.py DATA --profiles 100 1000 10000 100000
    python benchmarks/filter_speed.py DATA --costs

Each profile has a few words of a story as keywords, and every other one its beginning as an example. The stream is the
other half of the corpora. Rates are medians over five stretches of it, which the systems take in turn.
"""

import argparse
import os
import random
import re
import resource
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import median

import msgspec
import numpy as np
import Stemmer
from labelled_corpora import read_rows
from selectolax.lexbor import LexborHTMLParser
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, HashingVectorizer, TfidfTransformer
from sparse_dot_topn import sp_matmul_topn

from starsieve import Filter
from starsieve.filtering.engine import warm_up

WARM_UP, BATCH, STRETCHES = 3000, 500, 5
COSINE = 0.3
ALERT_BOOST = 2.5  # three words reach a lower cosine than a story does
FIELDS = ("title", "text", "html", "url", "time")
LETTERS = re.compile(r"[^\W\d_]{5,}")  # a row of dashes is no keyword
Step = Callable[[list[dict]], list]


def read(data: Path, names: Iterable[str]) -> list[dict]:
    rows = [
        {"id": f"{name}/{row['id']}"} | {key: row[key] for key in FIELDS if key in row}
        for name in names
        for row in read_rows(data, name)
    ]
    return random.Random(0).sample(rows, len(rows))


def plain(document: dict) -> str:
    body = LexborHTMLParser(document["html"]).text(separator=" ") if "html" in document else document["text"]
    return f"{document.get('title', '')} {body}"


def mixed_profiles(documents: list[dict], count: int) -> list[dict]:
    rng, texts = random.Random(1), [plain(document).split() for document in documents]
    stories = [
        words for words in texts if len(words) >= 60 and sum(word.isalpha() and len(word) > 5 for word in words) > 5
    ] or texts
    profiles = []
    for number in range(count):
        words = stories[number % len(stories)]
        beginning = [word for word in words[: max(2 * len(words) // 3, 3)] if rng.random() < 0.9] or words
        telling = [word for word in beginning if {*LETTERS.findall(word.lower())} - ENGLISH_STOP_WORDS]
        longest = sorted(telling, key=len)[-20:] or words
        keywords = rng.sample(longest, min(5 if number % 2 else 3, len(longest)))
        examples = [" ".join(beginning)] if number % 2 else []
        profiles.append({"id": f"p{number}", "keywords": " ".join(keywords), "examples": examples})
    return profiles


def peers(seen: list[dict], profiles: list[dict]) -> dict[str, Step]:
    stem, token = Stemmer.Stemmer("english", 200_000).stemWords, re.compile(r"[\u4e00-\u9fff]|[^\W\d_]{2,}")
    hasher = HashingVectorizer(
        analyzer=lambda text: stem([word for word in token.findall(text.lower()) if word not in ENGLISH_STOP_WORDS]),
        alternate_sign=False,
        norm=None,
        dtype=np.float32,
    )
    idf = TfidfTransformer(sublinear_tf=True).fit(hasher.transform(map(plain, seen)))
    rows = idf.transform(hasher.transform(" ".join([each["keywords"], *each["examples"]]) for each in profiles))
    matrix = rows.multiply(np.float32([[1 if each["examples"] else ALERT_BOOST] for each in profiles])).T.tocsr()

    def deliveries(product: Callable, batch: list[dict]) -> list:
        scores = product(idf.transform(hasher.transform(map(plain, batch)), copy=False))
        hits = np.flatnonzero(scores.data > COSINE)
        rows = np.searchsorted(scores.indptr, hits, side="right") - 1
        return [
            (profiles[p]["id"], batch[d]["id"])
            for d, p in zip(rows.tolist(), scores.indices[hits].tolist(), strict=True)
        ]

    return {
        "SciPy": lambda batch: deliveries(lambda rows: rows @ matrix, batch),
        "sparse_dot_topn": lambda batch: deliveries(
            lambda rows: sp_matmul_topn(rows, matrix, min(1000, len(profiles) - 1), COSINE), batch
        ),
    }


def loaded(seen: list[dict], profiles: list[dict]) -> Filter:
    sieve = Filter()
    sieve.process(seen)
    for profile in profiles:
        sieve.put_profile(profile)
    return sieve


def seconds(work: Callable, *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def rates(steps: dict[str, Step], stream: list[dict]) -> dict[str, float]:
    found: dict[str, list[float]] = {name: [] for name in steps}
    for stretch in np.array_split(np.arange(0, len(stream) - BATCH, BATCH), STRETCHES):
        for name, step in steps.items():
            found[name].append(BATCH * len(stretch) / sum(seconds(step, stream[at : at + BATCH]) for at in stretch))
    return {name: median(each) for name, each in found.items()}


def compare(documents: list[dict], count: int, variants: bool) -> None:
    half = len(documents) // 2
    warm = min(WARM_UP, half // 3)
    profiles, seen, stream = mixed_profiles(documents[:half], count), documents[half:][:warm], documents[half:][warm:]
    began = time.perf_counter()
    sieve = loaded(seen, profiles)
    loading = time.perf_counter() - began
    began = time.perf_counter()
    others = peers(seen, profiles)
    peers_loading, steps = time.perf_counter() - began, {"starsieve": sieve.process}
    if variants:
        written, judged = loaded(seen, profiles), loaded(seen, profiles)
        steps["as JSON"] = lambda batch: list(map(msgspec.json.encode, written.process(batch)))
        steps["a tenth judged"] = lambda batch: [
            judged.feedback(d.profile_id, d.doc_id, d.score > 0.5) for d in judged.process(batch)[::10]
        ]
    figures = "  ".join(f"{name} {rate:,.0f}" for name, rate in rates(steps | others, stream).items())
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    each = sieve.funnel.deliveries / len(stream)
    print(f"{count:,} profiles, documents a second: {figures}")
    print(
        f"  {each:.2f} deliveries each; loaded in {loading:.1f} s, the peers in {peers_loading:.1f}; {memory:.1f} GB",
        flush=True,
    )


def costs(documents: list[dict]) -> None:
    """Single operations, and how cost grows with the job."""
    half = len(documents) // 2
    profiles, seen, stream = (
        mixed_profiles(documents[:half], 1000),
        documents[half:][:WARM_UP],
        documents[half:][WARM_UP:],
    )
    sieve = loaded(seen, profiles)

    def report(name: str, times: list[float], each: int = 1) -> None:
        print(
            f"{name:58} median {median(times) / each * 1e6:9,.0f} us  mean {np.mean(times) / each * 1e6:9,.0f} us",
            flush=True,
        )

    def batches(target: Filter, rows: list[dict], size: int = BATCH) -> list[float]:
        return [seconds(target.process, rows[at : at + size]) for at in range(0, len(rows) - size + 1, size)]

    report("one document a call", batches(sieve, stream[:1000], 1))
    report("a document, in batches", batches(sieve, stream[1000:5000]), BATCH)
    report(
        "feedback", [seconds(sieve.feedback, d.profile_id, d.doc_id, True) for d in sieve.process(stream[5000:6000])]
    )
    report(
        "add a profile", [seconds(sieve.put_profile, each | {"id": f"more-{each['id']}"}) for each in profiles[:200]]
    )
    report("delete a profile", [seconds(sieve.delete_profile, f"more-{each['id']}") for each in profiles[:200]])
    for name, ask in (
        ("questions", lambda each: sieve.questions(each["id"])),
        ("rank", lambda each: sieve.rank(each["id"])),
        ("preview", sieve.preview),
        ("why_not", lambda each: sieve.why_not(each["id"], stream[5999]["id"])),
    ):
        report(f"{name}, over 4,096 recent documents", [seconds(ask, each) for each in profiles[:40]])
    parts = sieve.common_parts(), {name: sieve.profile_parts(name) for name in sieve.profile_ids()}
    report("restore a profile", [seconds(Filter.restore, *parts)], len(sieve))
    report("import a profile, which fits it anew", [seconds(sieve.adopt, each) for each in parts[1].values()])
    longer = [{"text": " ".join(each["text"] for each in stream[at : at + 10])} for at in range(0, 10_000, 10)]
    report("a document ten times as long", batches(sieve, longer, 100), 100)
    burst = [{"id": f"copy-{n}", "text": f"{profiles[1]['examples'][0]} Update {n}."} for n in range(10_000)]
    times = batches(sieve, burst)
    report("10,000 near-identical documents: of the first thousand", times[:2], BATCH)
    report("10,000 near-identical documents: of the last thousand", times[-2:], BATCH)
    times = batches(sieve, [each | {"id": f"{n}/{each['id']}"} for n in range(10) for each in stream[:10_000]])
    report("a stream of 100,000: of the first tenth", times[:20], BATCH)
    report("a stream of 100,000: of the last tenth", times[-20:], BATCH)

    greedy = loaded(seen, [{"id": "all", "always": ["the", "a", "of", "to", "in"], "keywords": "news"}])
    times = batches(greedy, stream)
    report("one profile that matches everything", times, BATCH)
    times = [
        seconds(partial(greedy.feedback, document=each), "all", each["id"], n % 3 > 0)
        for n, each in enumerate(stream[-4000:])
    ]
    report("feedback: a profile's first 400", times[:400])
    report("feedback: up to its 4,000th", times[-400:])
    titled = [
        {"id": f"k{n}", "keywords": each["title"]}
        for n, each in enumerate(e for e in documents[:half] if len(e.get("title", "").split()) > 5)
    ]
    report(
        "a document, against 1,000 profiles of keywords only",
        batches(loaded(seen, titled[:1000]), stream[:5000]),
        BATCH,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="holds CORPUS/docs.jsonl.gz")
    parser.add_argument("--corpora", nargs="+", default=["reuters", "20newsgroups"])
    parser.add_argument("--profiles", type=int, nargs="+", default=[100, 1000, 10_000])
    parser.add_argument("--costs", action="store_true", help=costs.__doc__)
    args = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    warm_up()
    documents = read(args.data, args.corpora)
    if args.costs:
        costs(documents)
    for count in () if args.costs else args.profiles:
        compare(documents, count, variants=count <= 10_000)


if __name__ == "__main__":
    main()
