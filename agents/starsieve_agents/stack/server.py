"""A server that runs as a child process, with its files in one folder."""

import socket
import subprocess
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self

from starsieve_agents.stack.programs import StackError

LOOPBACK = "127.0.0.1"
START_SECONDS = 120
STOP_SECONDS = 30

_handed_out: set[int] = set()


def free_port() -> int:
    """A free loopback port that this process has not been given before."""
    while True:
        with socket.create_server((LOOPBACK, 0)) as probe:
            port: int = probe.getsockname()[1]
        if port not in _handed_out:
            _handed_out.add(port)
            return port


class Server(ABC):
    """Can be stopped or killed and started again, on the same port and with the same data."""

    name: str

    def __init__(self, folder: Path, port: int | None) -> None:
        self.folder = folder.resolve()
        self.port = port or free_port()
        self.log = self.folder / "server.log"
        self._process: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def _prepare(self) -> list[str]:
        """Write the server's files, and return its command."""

    @abstractmethod
    def _is_ready(self, output: str) -> bool:
        """Whether what the server has printed since its start says that it serves."""

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> Self:
        """Blocks until the server answers. Raises StackError, with the end of its log."""
        try:
            socket.create_server((LOOPBACK, self.port)).close()
        except OSError:
            raise StackError(f"{self.name} cannot start: port {self.port} is in use") from None
        self.folder.mkdir(parents=True, exist_ok=True)
        command = self._prepare()
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            self._wait_until_ready()
        except BaseException:
            self.kill()
            raise
        return self

    def stop(self) -> None:
        """Let the server shut down in order."""
        if self._process is not None:
            self._process.terminate()
            try:
                self._process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self.kill()

    def kill(self) -> None:
        """End the server as a crash would."""
        if self._process is not None:
            self._process.kill()
            self._process.wait()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not self._is_ready(output := self.log.read_text(errors="replace")):
            if not self.running or time.monotonic() > deadline:
                raise StackError(f"{self.name} did not start. The end of {self.log}:\n{output[-2000:]}")
            time.sleep(0.05)
