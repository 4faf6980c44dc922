"""A real `starsieve worker` in a process of its own."""

import itertools
import re
import signal
import subprocess

import httpx

from serving import STARSIEVE, Http, environment, eventually

_numbers = itertools.count(1)


class WorkerProcess:
    """`with WorkerProcess(folder, kafka.address, redis_server.url, prefix, *options)` waits until it is ready.

    After `kill` or `stop`, `start` runs it again. `variables` are added to its environment.
    """

    def __init__(self, folder, kafka, redis, prefix, *options, variables=None, token=None, program=STARSIEVE):
        self.folder, self.token = folder, token
        self.variables = (variables or {}) | ({"STARSIEVE_TOKEN": token} if token else {})
        self.arguments = ["worker", "--kafka", kafka, "--redis", redis, "--prefix", prefix, "--port", "0"]
        self.arguments += map(str, options)
        self.program = program
        self._http = None

    def launch(self):
        """Start it, and return at once."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log_file, self._http = self.folder / f"worker-{next(_numbers)}.log", None
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                [*self.program, *self.arguments], stdout=log, stderr=log, env=environment(**self.variables)
            )
        return self

    def start(self):
        return self.launch().wait_until_ready()

    def wait_until_ready(self):
        try:
            eventually(lambda: not self.running or self.ready, seconds=240)
            assert self.running, self.log
        except BaseException:
            self.kill()
            raise
        return self

    @property
    def running(self):
        return self.process.poll() is None

    @property
    def log(self):
        return self.log_file.read_text()

    @property
    def url(self):
        found = re.search(r"Listening on (http://[^\s\"]+)", self.log)
        return found and found[1]

    @property
    def http(self):
        if self._http is None:
            self._http = Http(self.url, self.token)
            self._http.headers["Connection"] = "close"  # a worker that was paused drops idle connections as it wakes
        return self._http

    @property
    def ready(self):
        try:
            return bool(self.url) and self.http.get("/readyz").is_success
        except httpx.TransportError:
            return False

    def metric(self, name):
        return float(re.search(rf"^starsieve_{re.escape(name)} (\S+)", self.http.get("/metrics").text, re.MULTILINE)[1])

    def wait(self, seconds=90):
        """Returns the exit status."""
        return self.process.wait(seconds)

    def stop(self):
        """Returns the exit status."""
        self.process.terminate()
        return self.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
