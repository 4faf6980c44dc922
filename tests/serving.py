"""A real `starsieve serve` in a process of its own, and a client for its API or a worker's."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import quote

import httpx

STARSIEVE = [sys.executable, "-m", "starsieve_agents"]


def eventually(check, seconds=60):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.03)
    return result


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("STARSIEVE_")}
    return inherited | variables


def run(*arguments, **variables):
    """Run a command to its end."""
    command = [*STARSIEVE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=240, env=environment(**variables))


def segment(name):
    return quote(str(name), safe="")


class Http(httpx.Client):
    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=120, trust_env=False, verify=False)

    def ok(self, method, path, body=None, **params):
        """The JSON of an answer that must be a success."""
        response = self.request(method, path, json=body, params=params)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def every(self, path, **params):
        """All items of a list, oldest first."""
        items, after = [], ""
        while after is not None:
            page = self.ok("GET", path, after=after, limit=1000, **params)
            items, after = items + page["items"], page["next"]
        return items

    def decisions(self, profile):
        return self.every("/api/decisions", profile=profile)


def sent_events(response):
    """The data of each server-sent event."""
    return (json.loads(line.removeprefix("data:")) for line in response.iter_lines() if line.startswith("data:"))


class Serve:
    """`with Serve(folder, *options) as server`. After `kill` or `stop`, `start` goes on with the same data."""

    def __init__(self, folder, *options, token=None):
        self.data, self.log_file, self.token = folder / "data", folder / "serve.log", token
        self.command = [*STARSIEVE, "serve", "--data", str(self.data), "--port", "0", *map(str, options)]

    def start(self):
        self.log_file.parent.mkdir(parents=True, exist_ok=True)
        with self.log_file.open("w") as log:
            variables = environment(**({"STARSIEVE_TOKEN": self.token} if self.token else {}))
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, env=variables)
        eventually(lambda: "Ready" in self.log or self.process.poll() is not None, seconds=240)
        assert self.process.poll() is None, self.log
        self.url = re.search(r"http://\S+", self.log)[0]
        self.http = Http(self.url, self.token)
        return self

    @property
    def log(self):
        return self.log_file.read_text()

    def stop(self):
        """Returns the exit status."""
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
        self.http.close()


@contextmanager
def running_demo(pause):
    """Gives the process of `starsieve demo`, and what it printed before it began to stream."""
    command = [*STARSIEVE, "demo", "--port", "0", "--pause", str(pause)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment(COLUMNS="120")) as demo:
        try:
            shown = ""
            while "Ctrl-C" not in shown and (line := demo.stdout.readline()):
                shown += line
            yield demo, shown
        finally:
            demo.terminate()
