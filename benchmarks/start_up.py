"""Seconds from the shell's prompt to the end of a small command.

    python benchmarks/start_up.py

It needs no data folder: it filters the demo's sample. The first run compiles into an empty cache.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from starsieve_agents.cli.demo.sample import HERE

RUNS = 7
STARSIEVE = str(Path(sys.executable).with_name("starsieve"))
FILTER = [STARSIEVE, "filter", str(HERE / "stories.jsonl"), "--profiles", str(HERE / "profiles.json")]
COMMANDS = {
    "starsieve --help": [STARSIEVE, "--help"],
    "starsieve filter, 90 stories": FILTER,
    "python alone": [sys.executable, "-c", ""],
    "python, importing NumPy, SciPy and Numba": [sys.executable, "-c", "import numba, scipy.sparse"],
}


def seconds(command: list[str], cache: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"NUMBA_CACHE_DIR": cache})
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        print(f"{seconds(FILTER, cache):6.2f}  starsieve filter, first run")
        for name, command in COMMANDS.items():
            print(f"{median(seconds(command, cache) for _ in range(RUNS)):6.2f}  {name}")


if __name__ == "__main__":
    main()
