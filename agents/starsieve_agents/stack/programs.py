"""Finds the programs that the local stack runs, and installs those that are missing."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from starsieve.errors import StarsieveError

OLDEST_JAVA = 17
POM = Path(__file__).with_name("pom.xml")
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"

# For each package manager: the arguments that install, and the package that holds each program.
MANAGERS: dict[str, tuple[list[str], dict[str, str]]] = {
    "apt-get": (["install", "-y"], {"java": "default-jre-headless", "mvn": "maven", "redis-server": "redis-server"}),
    "dnf": (["install", "-y"], {"java": "java-21-openjdk-headless", "mvn": "maven", "redis-server": "redis"}),
    "pacman": (["-S", "--noconfirm"], {"java": "jre-openjdk-headless", "mvn": "maven", "redis-server": "valkey"}),
    "apk": (["add"], {"java": "openjdk21-jre-headless", "mvn": "maven", "redis-server": "redis"}),
    "brew": (["install"], {"java": "openjdk", "mvn": "maven", "redis-server": "redis"}),
}
WANTED = {"java": f"Java {OLDEST_JAVA} or later", "mvn": "Maven", "redis-server": "Redis 6.2 or later"}


class StackError(StarsieveError):
    """The local stack cannot start."""


def require(program: str) -> str:
    """The program's path, after installing it if need be."""
    path = _find(program)
    if path is None:
        _install(program)
        path = _find(program)
    if path is None:
        raise StackError(f"{WANTED[program]} is needed: install it and put `{program}` on the PATH")
    return path


def kafka_jars() -> Path:
    """The folder of Apache Kafka's jars. Maven fetches them once for each version."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "starsieve"
    jars = cache / f"kafka-{sha256(POM.read_bytes()).hexdigest()[:12]}"
    if jars.is_dir():
        return jars
    maven = require("mvn")
    print("Fetching Apache Kafka with Maven (43 MB, once)", file=sys.stderr)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        fetched = Path(scratch, "jars")
        command = [maven, "-q", "-B", "-f", shutil.copy(POM, scratch), COPY_JARS, f"-DoutputDirectory={fetched}"]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            raise StackError(f"Maven could not fetch Kafka:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
        with suppress(OSError):  # another process got there first
            fetched.rename(jars)
    return jars


def _find(program: str) -> str | None:
    if program != "java":
        return shutil.which(program)
    # Homebrew keeps its Java off the PATH.
    homes = [os.environ.get("JAVA_HOME"), "/opt/homebrew/opt/openjdk", "/usr/local/opt/openjdk"]
    found = [shutil.which("java"), *(shutil.which("java", path=f"{home}/bin") for home in homes if home)]
    return next((java for java in found if java and _java_version(java) >= OLDEST_JAVA), None)


def _java_version(java: str) -> int:
    said = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    version = re.search(r'version "(\d+)', said)
    return int(version[1]) if version else 0


def _install(program: str) -> None:
    manager = next(filter(shutil.which, MANAGERS), None)
    if manager is None or sys.platform == "win32":
        return
    arguments, packages = MANAGERS[manager]
    # Without a terminal, sudo must fail rather than wait for a password.
    sudo = [] if manager == "brew" or os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    command = [manager, *arguments, packages[program]]
    print(f"Installing {WANTED[program]}: {shlex.join(sudo + command)}", file=sys.stderr)
    try:
        if manager == "apt-get":
            subprocess.run([*sudo, manager, "update"], stdout=sys.stderr)
        subprocess.run(sudo + command, stdout=sys.stderr, check=True)
    except (OSError, subprocess.CalledProcessError):
        raise StackError(f"{WANTED[program]} is needed. Install it with: {shlex.join(sudo[:1] + command)}") from None
