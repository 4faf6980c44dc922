"""HTTP ingest, preview, export and import on a real `starsieve serve`, beside the bare library on the same work."""

import argparse
import gzip
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import httpx
import msgspec

from starsieve.filtering.engine import Filter, warm_up

BATCH = 1000
SINGLES = 300
PREVIEWS = 20
FIELDS = ("id", "title", "text", "html", "url", "time")


@contextmanager
def serving() -> Iterator[Callable[..., httpx.Response]]:
    """Gives a function that makes a request."""
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "starsieve_agents",
            "serve",
            "--data",
            folder,
            "--port",
            "0",
            "--no-clustering",
        ]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
                next(line for line in server.stderr if "Ready" in line)
                with httpx.Client(base_url=url, timeout=None, trust_env=False) as http:
                    yield lambda method, path, body=None: http.request(method, path, content=body).raise_for_status()
            finally:
                server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds CORPUS/docs.jsonl.gz")
    parser.add_argument("corpus", nargs="?", default="reuters")
    parser.add_argument("--profiles", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--documents", type=int, help="only the first so many")
    args = parser.parse_args()
    with gzip.open(args.data / args.corpus / "docs.jsonl.gz") as lines:
        documents = [{name: row[name] for name in FIELDS if name in row} for row in map(msgspec.json.decode, lines)]
    documents = documents[: args.documents]
    titles = [document["title"] for document in documents if len(document.get("title", "").split()) > 5]
    chosen = titles[:: max(1, len(titles) // args.profiles)][: args.profiles]
    profiles = [{"id": f"p{number}", "keywords": title} for number, title in enumerate(chosen)]
    encode, decode = msgspec.json.encode, msgspec.json.decode
    bulk, singles = documents[:-SINGLES], list(map(encode, documents[-SINGLES:]))
    batches = [encode(bulk[start : start + BATCH]) for start in range(0, len(bulk), BATCH)]
    times: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    @contextmanager
    def timing(work: str, side: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        times[work][side].append(time.perf_counter() - began)

    warm_up()
    for _ in range(args.runs):
        sieve = Filter()
        for profile in profiles:
            sieve.put_profile(profile)
        with serving() as request:
            request("POST", "/api/profiles", encode(profiles))
            with timing("all batches", "library"):
                decisions = sum(len([encode(one) for one in sieve.process(decode(batch))]) for batch in batches)
            with timing("all batches", "http"):
                for batch in batches:
                    request("POST", "/api/documents", batch)
            for body in singles:
                with timing("one document", "library"):
                    encode(sieve.process([decode(body)]))
                with timing("one document", "http"):
                    request("POST", "/api/documents", body)
            for profile in profiles[:PREVIEWS]:
                with timing("preview", "library"):
                    encode(sieve.preview(profile))
                with timing("preview", "http"):
                    request("POST", "/api/preview", encode(profile))
            with timing("export", "library"):
                saved = [sieve.profile_parts(profile["id"]) for profile in profiles]
            with timing("export", "http"):
                export = request("GET", "/api/export").content
            with timing("import", "library"):
                for parts in saved:
                    sieve.adopt(parts)
            with timing("import", "http"):
                request("POST", "/api/import", export)

    print(f"{len(bulk):,} documents, {len(profiles):,} profiles, {decisions:,} decisions")
    print(f"the export takes {len(export) / 1e6:.1f} MB")
    print(f"{'median':20}{'http':>12}{'library':>12}")
    print(
        f"{'documents a second':20}"
        + "".join(f"{len(bulk) / median(times['all batches'][side]):12,.0f}" for side in ("http", "library"))
    )
    for work, sides in times.items():
        print(f"{work + ', ms':20}{1000 * median(sides['http']):12,.1f}{1000 * median(sides['library']):12,.1f}")


if __name__ == "__main__":
    main()
