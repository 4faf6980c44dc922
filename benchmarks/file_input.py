"""Documents a second through the file reader, beside loops that only parse.

    python benchmarks/file_input.py DATA

DATA holds reuters/, webkb/ and thucnews/, each with a docs.jsonl.gz. The peers neither validate, map nor extract.
"""

import csv
import gzip
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import median

from selectolax.lexbor import LexborHTMLParser

from starsieve_agents.sources.files.reader import Reader

RUNS = 5
Peer = Callable[[Path], Iterable[object]]


def json_lines(path: Path) -> Iterator[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        yield from map(json.loads, file)


def csv_rows(path: Path) -> Iterator[object]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


def cases(data: Path, scratch: Path) -> Iterator[tuple[str, Path, str, Peer]]:
    zipped = data / "reuters/docs.jsonl.gz"
    stories = list(json_lines(zipped))
    (scratch / "a.jsonl").write_bytes(gzip.decompress(zipped.read_bytes()))
    (scratch / "a.json").write_text(json.dumps(stories, indent=1))
    with (scratch / "a.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["id", "title", "text", "time"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(story for story in stories if story.get("title") or story["text"])
    (scratch / "texts").mkdir()
    for number, story in enumerate(stories[:5000]):
        (scratch / f"texts/{number}.txt").write_text(story["text"], encoding="utf-8")

    yield "JSON Lines", scratch / "a.jsonl", "json.loads", json_lines
    yield "JSON Lines, gzipped", zipped, "json.loads", json_lines
    yield "JSON array", scratch / "a.json", "json.loads", lambda path: json.loads(path.read_bytes())
    yield "CSV", scratch / "a.csv", "csv.DictReader", csv_rows
    yield (
        "folder of text",
        scratch / "texts",
        "read_text",
        lambda path: (one.read_text("utf-8") for one in path.iterdir()),
    )
    yield "Chinese headlines", data / "thucnews/docs.jsonl.gz", "json.loads", json_lines
    yield (
        "HTML",
        data / "webkb/docs.jsonl.gz",
        "selectolax",
        lambda path: (LexborHTMLParser(page["html"]).text() for page in json_lines(path)),
    )


def rate(read: Peer, path: Path) -> float:
    start = time.perf_counter()
    return sum(1 for _ in read(path)) / (time.perf_counter() - start)


def main(data: Path) -> None:
    print(f"{'documents a second':22}{'starsieve':>10}{'peer':>10}")
    with tempfile.TemporaryDirectory() as scratch:
        for name, path, peer_name, peer in cases(data, Path(scratch)):
            pairs = [(rate(lambda path: Reader([path]).pages(), path), rate(peer, path)) for _ in range(RUNS)]
            ours, theirs = map(median, zip(*pairs, strict=True))
            print(f"{name:22}{ours:10,.0f}{theirs:10,.0f}  {peer_name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
