"""How long the organiser takes, on one core, beside scikit-learn's k-means on the same texts."""

import argparse
import gzip
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import orjson
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits

from starsieve.organiser.library import Library

ADDED = 200


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def zoom_everywhere(library: Library, path: list[int]) -> int:
    """Find every level below the path, and count them."""
    topics = library.view(path).topics
    return 1 + sum(zoom_everywhere(library, [*path, topic.number]) for topic in topics if topic.can_zoom)


def k_means(documents: list[dict], k: int) -> None:
    texts = [f"{document.get('title', '')}\n{document.get('text', '')}" for document in documents]
    vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(texts)
    KMeans(k, n_init=1, random_state=0).fit(vectors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpus", nargs="?", default="reuters")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    threadpool_limits(1)
    with gzip.open(args.data / args.corpus / "docs.jsonl.gz") as lines:
        documents = [orjson.loads(line) for line in lines]

    def report(name: str, times: list[float]) -> None:
        print(f"{name:52} median {1000 * median(times):8.1f} ms   worst {1000 * max(times):8.1f} ms", flush=True)

    Library(documents[:100]).add(documents[100:102])  # loads the kernels
    library = Library(documents)
    topics = library.view().topics
    print(f"{args.corpus}: {len(library):,} documents, {len(topics)} topics at the top")
    report("organise, with keywords", [seconds(lambda: Library(documents).view()) for _ in range(args.runs)])
    report("k-means, one start, one level", [seconds(k_means, documents, len(topics)) for _ in range(args.runs)])
    report("first zoom into a topic", [seconds(library.view, [topic.number]) for topic in topics])

    library = Library(documents[:-ADDED])
    report("add one document", [seconds(library.add, [one]) for one in documents[-ADDED : -ADDED // 2]])
    began = time.perf_counter()
    levels = zoom_everywhere(library, [])
    report(f"find and describe all {levels:,} levels", [time.perf_counter() - began])
    report("add one document to every level", [seconds(library.add, [one]) for one in documents[-ADDED // 2 :]])
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "timed.library")
        report("save", [seconds(library.save, file) for _ in range(args.runs)])
        report("open", [seconds(Library.open, file) for _ in range(args.runs)])
    report("remove a top cluster", [seconds(library.remove_cluster, [one.number]) for one in library.view().topics[:5]])


if __name__ == "__main__":
    main()
