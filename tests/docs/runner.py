"""Runs the fenced blocks of a page of the manual, as a reader would.

`sh` blocks run in order, and `python` blocks then run as one script. Words after the language change that:

    file=NAME       the block is saved as that file (any language)
    background      a server: it runs until the next such block, or the end of the page
    beside=PORT     another program's server, which listens on that port until the end of the page
    with=serve      first start `starsieve serve` if no server runs; with=worker likewise
    fails           the block must end with an error
    output          on a `text` block: what the `sh` block before it prints on a terminal (see output.py)
    soon            the block is run until it prints that output, since a server is still at work
    needs=WHAT      not run: it needs docker, kubernetes, a corpus, or the checkout (as `make test` does)

The folder starts with the demo's stories.jsonl and profiles.json, and examples/. Default addresses and topic names are
swapped for the test's own, and https://news.example.org for a local site.
"""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx
from markdown_it import MarkdownIt

from docs.output import COLUMNS, Terminal, agrees
from serving import Http, environment, eventually
from starsieve_agents.cli.demo.sample import HERE as SAMPLE
from starsieve_agents.stack.server import free_port

ROOT = Path(__file__).parents[2]
EXCUSES = ("docker", "kubernetes", "corpus", "checkout")
WORDS = {"file", "background", "beside", "with", "fails", "output", "soon", "needs"}
TOPICS = "documents|profiles|feedback|decisions|clusters|dead-letters|journal|shards"
SECONDS = 240
SOON_SECONDS = 60


class Block(NamedTuple):
    place: str
    language: str
    words: dict[str, str]
    text: str
    output: str | None = None


def blocks_of(page):
    """Those that are run, each with the output that the page shows for it."""
    blocks = []
    for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if token.type == "fence":
            language, *words = token.info.split() or [""]
            block = Block(
                f"{page.name}:{token.map[0] + 1}", language, dict(w.partition("=")[::2] for w in words), token.content
            )
            assert language not in ("", "bash", "shell", "console"), (
                f"{block.place}: mark it sh, or text if it is no command"
            )
            assert block.words.keys() <= WORDS and block.words.get("needs", "docker") in EXCUSES, block.place
            if "output" in block.words:
                assert blocks[-1].language == "sh" and blocks[-1].output is None, f"{block.place}: whose output is it?"
                blocks[-1] = blocks[-1]._replace(output=block.text)
            else:
                blocks.append(block)
    return [block for block in blocks if "needs" not in block.words]


class Session:
    def __init__(self, folder, prefix, kafka, redis, site):
        self.folder, self._server, port = folder / "work", None, free_port()
        self._exports, self._log = folder / "exports.sh", folder / "server.log"
        self._beside = []
        self._url = f"http://127.0.0.1:{port}"
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        for name in ("stories.jsonl", "profiles.json"):
            (self.folder / name).write_bytes(SAMPLE.joinpath(name).read_bytes())
        self._exports.touch()
        self._swaps = {
            r"\b8600\b": str(port),
            r"(localhost|127\.0\.0\.1):9092": kafka.address,
            r"redis://(localhost|127\.0\.0\.1)(:6379)?": redis.url,
            rf"\bstarsieve(?=\.({TOPICS})\b(?! import))": prefix,
            r"https://news\.example\.org": site.url,
        }
        self._variables = environment(
            PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            BROWSER="true",
            COLUMNS=str(COLUMNS),
            TERM="xterm",
            TTY_INTERACTIVE="0",  # no progress bars
            TZ="UTC",
            NO_PROXY="127.0.0.1,localhost",
            STARSIEVE_PORT=str(port),
            STARSIEVE_URL=self._url,
            STARSIEVE_KAFKA=kafka.address,  # clients still go by HTTP unless a command says --kafka
            STARSIEVE_REDIS=redis.url,
            STARSIEVE_PREFIX=prefix,
            STARSIEVE_DATA=str(self.folder / "starsieve-data"),
        )

    def play(self, blocks):
        python = ""
        self._swaps = {
            rf"\b{block.words['beside']}\b": str(free_port()) for block in blocks if "beside" in block.words
        } | self._swaps
        for block in blocks:
            text = self._ours(block.text)
            if "with" in block.words and self._server is None:
                self._start(block.place, f"starsieve {block.words['with']}")
            if "file" in block.words:
                (self.folder / block.words["file"]).parent.mkdir(parents=True, exist_ok=True)
                (self.folder / block.words["file"]).write_text(text, encoding="utf-8")
            elif "background" in block.words:
                self._start(block.place, text)
            elif "beside" in block.words:
                self._start_beside(block.place, text, int(self._ours(block.words["beside"])))
            elif block.language == "sh":
                self._check(block, text)
            elif block.language == "python":
                python += text + "\n"
        if python:
            (self.folder / "the_page.py").write_text(python, encoding="utf-8")
            self._run("the Python blocks", "python the_page.py", fails=False)

    def close(self):
        for shell in filter(None, [self._server, *self._beside]):
            _end(shell)

    def _ours(self, text):
        for pattern, ours in self._swaps.items():
            text = re.sub(pattern, ours, text)
        return text

    def _check(self, block, script):
        deadline = time.monotonic() + SOON_SECONDS * ("soon" in block.words)
        while True:
            said = self._run(block.place, script, "fails" in block.words, on_terminal=block.output is not None)
            if block.output is None or agrees(self._ours(block.output), said):
                return
            assert time.monotonic() < deadline, f"{block.place}: the page shows\n{block.output}\nbut it prints\n{said}"
            time.sleep(0.3)

    def _shell(self, script, output):
        command = ["bash", "-euo", "pipefail", "-c", f"source {self._exports}\n{script}"]
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, cwd=self.folder, env=self._variables, start_new_session=True, **streams)

    def _run(self, place, script, fails, on_terminal=False):
        with Terminal() as terminal:
            shell = self._shell(
                f"{script}\nexport -p > {self._exports}", terminal.screen if on_terminal else subprocess.PIPE
            )
            try:
                piped = shell.communicate(timeout=SECONDS)[0]
            finally:
                _end(shell)
        said = terminal.text if on_terminal else piped.decode(errors="replace")
        assert bool(shell.returncode) == fails and "Traceback" not in said, f"{place}:\n{script}\n{said[-3000:]}"
        return said

    def _start_beside(self, place, script, port):
        log = self._log.with_name(f"{port}.log")
        with log.open("w") as output:
            self._beside.append(shell := self._shell(script, output))
        eventually(lambda: shell.poll() is not None or _listens(port), SECONDS)
        assert shell.poll() is None, f"{place}:\n{script}\n{log.read_text()[-3000:]}"

    def _start(self, place, script):
        if self._server is not None:
            _end(self._server)
        with Http(self._url) as http, self._log.open("w") as log:
            eventually(lambda: _status(http) is None)
            self._server = self._shell(script, log)
            eventually(lambda: self._server.poll() is not None or _status(http) == 200, SECONDS)
        assert self._server.poll() is None, f"{place}:\n{script}\n{self._log.read_text()[-3000:]}"


def _status(http):
    with suppress(httpx.TransportError):
        return http.get("/readyz").status_code
    return None


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _end(shell):
    """The shell and all that it has started."""
    with suppress(ProcessLookupError):
        os.killpg(shell.pid, signal.SIGKILL)
    shell.wait()
