"""Runs the Dockerfile's steps without Docker, with its paths moved into a scratch folder.

It shows that the copied files are enough to install the pinned versions from, and that the result runs with its kernels
cached and writes only to /tmp. Making the user, and running as that user, are left out. Run it with the image's Python.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
IMAGE_PATH = re.compile(r"(?<![\w/])(?=/(src|opt|var|tmp)\b)")


def run_steps(scratch: Path) -> None:
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    folder = scratch
    for line in (ROOT / "deploy/Dockerfile").read_text().splitlines():
        step, _, rest = IMAGE_PATH.sub(str(scratch), line).partition(" ")
        if step == "COPY" and "--from" not in rest:
            *names, target = rest.split()
            Path(target).mkdir(parents=True, exist_ok=True)
            for name in names:
                if (ROOT / name).is_dir():
                    shutil.copytree(
                        ROOT / name, target, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True
                    )
                else:
                    shutil.copy(ROOT / name, target)
        elif step == "ENV":
            variables |= dict(pair.replace("$PATH", variables["PATH"]).split("=", 1) for pair in rest.split())
        elif step == "WORKDIR":
            folder = Path(rest)
            folder.mkdir(parents=True)
        elif step == "ENTRYPOINT":
            entry_point = json.loads(rest)
        elif step == "RUN" and not rest.startswith("useradd"):
            print(line, flush=True)
            subprocess.run(rest, shell=True, check=True, cwd=folder, env=variables)
    shutil.rmtree(scratch / "src")
    (scratch / "tmp").mkdir()
    variables |= {"HOME": str(folder), "TMPDIR": str(scratch / "tmp")}

    def outside_tmp():
        return {path: path.stat().st_mtime_ns for path in scratch.glob("[!t]*/**/*")}

    before = outside_tmp()
    command = [*entry_point, "filter", "--format", "lines", "--keywords", "wheat"]
    again = subprocess.run(command, input="wheat", cwd=folder, env=variables, capture_output=True, text=True)
    assert '"profile_id":"keywords"' in again.stdout and "Compiling" not in again.stderr, again
    assert outside_tmp() == before, outside_tmp().items() - before.items()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_steps(Path(scratch))
    print("The image's steps work.")
