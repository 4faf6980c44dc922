"""A real `starsieve serve` polls many feeds on a local server, while single documents are sent to it and timed."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import Process
from random import Random
from statistics import median, quantiles

import httpx
import psutil

from starsieve_agents.cli.demo import sample

PROBE_GAP_SECONDS = 0.05


def feed(number: int, entries: int, sentences: list[str]) -> bytes:
    random = Random(number)
    items = "".join(
        f"<item><guid>{entry}</guid><title>{random.choice(sentences)}</title><link>/{number}/{entry}</link>"
        f"<pubDate>Mon, 04 Mar 2024 09:{entry % 60:02}:00 GMT</pubDate>"
        f"<description><![CDATA[<p>{'. '.join(random.sample(sentences, 6))}.</p>]]></description></item>"
        for entry in range(entries)
    )
    return f'<rss version="2.0"><channel><title>Feed {number}</title>{items}</channel></rss>'.encode()


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, feeds: list[bytes], delay: float) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.feeds, self.delay = feeds, delay


class Handler(BaseHTTPRequestHandler):
    server: Site

    def do_GET(self) -> None:
        time.sleep(self.server.delay)
        body = self.server.feeds[int(self.path[1:])]
        tag = f'"{sha256(body).hexdigest()}"'
        unchanged = self.headers["If-None-Match"] == tag
        self.send_response(304 if unchanged else 200)
        self.send_header("ETag", tag)
        self.end_headers()
        self.wfile.write(b"" if unchanged else body)

    def log_message(self, *_: object) -> None:
        pass


def polls(http: httpx.Client) -> int:
    found = re.search(r'starsieve_polls_total\{outcome="success"\} (\S+)', http.get("/metrics").text)
    return int(float(found[1])) if found else 0


def probe(http: httpx.Client) -> float:
    """Milliseconds until one document is decided."""
    time.sleep(PROBE_GAP_SECONDS)
    start = time.perf_counter()
    http.post("/api/documents", json={"text": f"Drought cuts the wheat harvest {start}"}).raise_for_status()
    return (time.perf_counter() - start) * 1000


def cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in [server, *server.children()])


def measure(http: httpx.Client, server: psutil.Process, urls: list[str]) -> None:
    http.post("/api/profiles", json=sample.profiles()).raise_for_status()
    idle = [probe(http) for _ in range(50)]
    print(f"idle: one document is decided in {median(idle):.1f} ms (median)")
    for number, name in enumerate(("every entry new", "read again, nothing new"), 1):
        start, cpu, waits = time.perf_counter(), cpu_seconds(server), []
        http.post("/api/sources", json=[{"url": url, "every": 3600} for url in urls]).raise_for_status()
        while polls(http) < number * len(urls) or len(waits) < 2:
            waits.append(probe(http))
        print(
            f"{name}: {time.perf_counter() - start:.1f} s, {cpu_seconds(server) - cpu:.1f} s of CPU; one document "
            f"meanwhile {median(waits):.1f} ms (median), {quantiles(waits, n=100, method='inclusive')[98]:.0f} ms (p99)"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--feeds", type=int, default=1000)
    parser.add_argument("--entries", type=int, default=20)
    parser.add_argument("--delay", type=float, default=0.05, help="seconds that the site takes over each answer")
    args = parser.parse_args()
    sentences = [part for story in sample.stories() for part in story["text"].replace("&", "and").split(". ")]
    site = Site([feed(number, args.entries, sentences) for number in range(args.feeds)], args.delay)
    Process(target=site.serve_forever, daemon=True).start()
    urls = [f"http://127.0.0.1:{site.server_port}/{number}" for number in range(args.feeds)]
    with tempfile.TemporaryDirectory() as folder:
        serve = [sys.executable, "-m", "starsieve_agents", "serve", "--data", folder, "--port", "0"]
        with subprocess.Popen([*serve, "--allow-private-fetch"], stderr=subprocess.PIPE, text=True) as server:
            try:
                url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
                next(line for line in server.stderr if "Ready" in line)
                with httpx.Client(base_url=url, timeout=None, trust_env=False) as http:
                    measure(http, psutil.Process(server.pid), urls)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
