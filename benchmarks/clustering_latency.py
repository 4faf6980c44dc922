"""Does clustering slow decisions? `starsieve serve` with 100 profiles and 1,000 Reuters stories a second.

Latency runs from when a batch of 50 is due until the answer to its POST, which comes once it is decided and stored.
"""

import argparse
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from labelled_corpora import read_rows

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from serving import Serve

RATE, BATCH, PROFILES = 1000, 50, 100
SETTINGS = {"off": ["--no-clustering"], "windows of 5,000": ["--window-pages", 5000, "--window", "1d"]}


def measure(stories: list[dict], options: list, seconds: int) -> str:
    stream = ({"id": n, "title": row.get("title"), "text": row["text"]} for n, row in enumerate(cycle(stories)))
    profiles = [{"id": f"p{n}", "examples": [row["text"]]} for n, row in enumerate(stories[:PROFILES])]
    with tempfile.TemporaryDirectory() as folder, Serve(Path(folder), *options) as server:
        server.http.ok("POST", "/api/documents", list(islice(stream, 1000)))
        server.http.ok("POST", "/api/profiles", profiles)
        began, delays = time.perf_counter(), []
        for number in range(seconds * RATE // BATCH):
            due = began + number * BATCH / RATE
            time.sleep(max(0, due - time.perf_counter()))
            server.http.ok("POST", "/api/documents", list(islice(stream, BATCH)))
            delays.append(1000 * (time.perf_counter() - due))
        windows = len(server.http.ok("GET", "/api/windows")["items"])
    return f"p50 {np.median(delays):.0f} ms, p99 {np.quantile(delays, 0.99):.0f} ms, {windows} windows published"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=int, default=30)
    args = parser.parse_args()
    stories = read_rows(args.data, "reuters")
    for name, options in SETTINGS.items():
        print(f"clustering {name}: {measure(stories, options, args.seconds)}", flush=True)


if __name__ == "__main__":
    main()
