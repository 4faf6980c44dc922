"""Runs the fenced blocks of a page of the manual, as a reader would.

`sh` blocks run in order, and `python` blocks then run as one script. Words after the language change that:

    file=NAME       the block is saved as that file (any language)
    background      a server: it runs until the next such block, or the end of the page
    with=serve      first start `starsieve serve` if no server runs; with=worker likewise
    fails           the block must end with an error
    needs=WHAT      not run: it needs docker, kubernetes, a corpus, or the checkout (as `make test` does)

The folder starts with the demo's stories.jsonl and profiles.json, and examples/. Default addresses and topic names are
swapped for the test's own, and https://news.example.org for a local site.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx
from markdown_it import MarkdownIt

from serving import Http, environment, eventually
from starsieve_agents.cli.demo.sample import HERE as SAMPLE
from starsieve_agents.stack.server import free_port

ROOT = Path(__file__).parents[2]
EXCUSES = ("docker", "kubernetes", "corpus", "checkout")
WORDS = {"file", "background", "with", "fails", "needs"}
TOPICS = "documents|profiles|feedback|decisions|clusters|dead-letters|journal|shards"
SECONDS = 240


class Block(NamedTuple):
    place: str
    language: str
    words: dict[str, str]
    text: str


def blocks_of(page):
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
            if "needs" not in block.words:
                yield block


class Session:
    def __init__(self, folder, prefix, kafka, redis, site):
        self.folder, self._server, port = folder / "work", None, free_port()
        self._exports, self._log = folder / "exports.sh", folder / "server.log"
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
        for block in blocks:
            text = block.text
            for pattern, ours in self._swaps.items():
                text = re.sub(pattern, ours, text)
            if "with" in block.words and self._server is None:
                self._start(block.place, f"starsieve {block.words['with']}")
            if "file" in block.words:
                (self.folder / block.words["file"]).parent.mkdir(parents=True, exist_ok=True)
                (self.folder / block.words["file"]).write_text(text, encoding="utf-8")
            elif "background" in block.words:
                self._start(block.place, text)
            elif block.language == "sh":
                self._run(block.place, f"{text}\nexport -p > {self._exports}", "fails" in block.words)
            elif block.language == "python":
                python += text + "\n"
        if python:
            (self.folder / "the_page.py").write_text(python, encoding="utf-8")
            self._run("the Python blocks", "python the_page.py", fails=False)

    def close(self):
        if self._server is not None:
            _end(self._server)

    def _shell(self, script, output):
        command = ["bash", "-euo", "pipefail", "-c", f"source {self._exports}\n{script}"]
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, cwd=self.folder, env=self._variables, start_new_session=True, **streams)

    def _run(self, place, script, fails):
        shell = self._shell(script, subprocess.PIPE)
        try:
            said = shell.communicate(timeout=SECONDS)[0].decode(errors="replace")
        finally:
            _end(shell)
        assert bool(shell.returncode) == fails and "Traceback" not in said, f"{place}:\n{script}\n{said[-3000:]}"

    def _start(self, place, script):
        self.close()
        with Http(self._url) as http, self._log.open("w") as log:
            eventually(lambda: _status(http) is None)
            self._server = self._shell(script, log)
            eventually(lambda: self._server.poll() is not None or _status(http) == 200, SECONDS)
        assert self._server.poll() is None, f"{place}:\n{script}\n{self._log.read_text()[-3000:]}"


def _status(http):
    with suppress(httpx.TransportError):
        return http.get("/readyz").status_code
    return None


def _end(shell):
    """The shell and all that it has started."""
    with suppress(ProcessLookupError):
        os.killpg(shell.pid, signal.SIGKILL)
    shell.wait()
