"""Whether the pinned libraries are the ones installed."""

import platform
import re
import sys
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, requires, version

from starsieve_agents.cli.doctor.findings import Finding

PINNED = re.compile(r"([\w.-]+)(?:\[.*\])?==([\w.]+)")
NOT_ON_WINDOWS = "" if sys.platform == "win32" else "; sys_platform != 'win32'"


def check_versions() -> Iterator[Finding]:
    found = [f"starsieve {version('starsieve')}", f"Python {platform.python_version()}"]
    required = (each.removesuffix(NOT_ON_WINDOWS) for each in requires("starsieve") or [])
    for pin in filter(None, map(PINNED.fullmatch, required)):
        try:
            installed = version(pin[1])
        except PackageNotFoundError:
            installed = "none"
        if installed == pin[2]:
            found.append(f"{pin[1]} {installed}")
        else:
            yield Finding("fail", "versions", f"{pin[1]} is {installed}, not {pin[2]}", f"pip install '{pin[0]}'")
    yield Finding("ok", "versions", ", ".join(found))
