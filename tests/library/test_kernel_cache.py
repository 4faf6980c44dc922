"""The cache of compiled kernels, on a small package that is laid out like this one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import starsieve

KERNELS = {
    "inner.py": "from starsieve.kernels.compiled import step\n@step\ndef offset():\n    return 1\n",
    "outer.py": "from starsieve.kernels.compiled import kernel\nfrom starsieve.kernels.inner import offset\n"
    "@kernel\ndef answer():\n    return 40 + offset()\n",
}
PROGRAM = "from starsieve.kernels.outer import answer; print(answer(), sum(answer.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    kernels = tmp_path / "starsieve" / "kernels"
    shutil.copytree(
        Path(starsieve.__file__).with_name("kernels"), kernels, ignore=shutil.ignore_patterns("__pycache__")
    )
    (kernels.parent / "__init__.py").touch()
    for name, source in KERNELS.items():
        (kernels / name).write_text(source)
    return kernels


def answer_and_hits(package, **variables):
    variables = os.environ | {"PYTHONPATH": str(package.parents[1]), "NUMBA_CACHE_DIR": "", **variables}
    return subprocess.check_output([sys.executable, "-B", "-c", PROGRAM], env=variables, text=True).split()


def test_a_change_to_a_file_that_a_kernel_calls_into_takes_effect(package):
    assert [answer_and_hits(package) for _ in range(2)] == [["41", "0"], ["41", "1"]]
    (package / "inner.py").write_text(KERNELS["inner.py"].replace("return 1", "return 2"))
    assert answer_and_hits(package) == ["42", "0"]


def test_without_a_writable_folder_kernels_still_run(package):
    no_folder = package.parent / "__pycache__"
    no_folder.touch()  # permissions would not stop root
    places = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), str(no_folder / "below"))
    assert answer_and_hits(package, **places) == ["41", "0"]


def test_warming_up_leaves_nothing_to_compile():
    program = """
from library.streams import COMMON, events, play
from starsieve.filtering.engine import Filter, warm_up
from numba.core.dispatcher import Dispatcher

warm_up()
Dispatcher.compile = lambda kernel, signature: exit(f"{kernel.py_func.__name__} is compiled for {signature}")
sieve = Filter()
for number in range(30):
    sieve.put_profile({"id": str(number), "examples": [" ".join(COMMON[number * 40 :][:40])]})
sieve.put_profile({"id": "q", "query": "wheat NEAR/3 corn title:silo*", "always": ["192.0.2.0/24", "洪水"]})
play(sieve, events(600, 1))
sieve.process([{"text": "Das Hochwasser, 洪水, 192.0.2.1", "html": "<p>wheat and corn</p>"}])
sieve = Filter.restore(sieve.common_parts(), {name: sieve.profile_parts(name) for name in sieve.profile_ids()})
sieve.questions("1"), sieve.report("1"), sieve.why_not("q", "d599"), sieve.similarity({"text": "a"}, {"text": "b"})
"""
    paths = os.pathsep.join([str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH", "")])
    ran = subprocess.run([sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": paths}, capture_output=True)
    assert (ran.returncode, ran.stderr) == (0, b"")
