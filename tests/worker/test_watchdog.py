import signal
import subprocess
import sys
from itertools import chain, count, repeat
from queue import Queue

from starsieve_agents.monitoring import watchdog
from starsieve_agents.monitoring.watchdog import Watchdog


def test_a_stall_counts_only_once_the_pulse_has_stopped(monkeypatch):
    monkeypatch.setattr(watchdog, "CHECK_SECONDS", 0.001)
    dog, checks, causes = Watchdog(limit_seconds=0.0055), count(), Queue()
    beats = chain(range(50), repeat(49))
    dog.pulse = lambda: (next(checks), next(beats))[1]
    dog.duty("deciding").stumbled(OSError("the cause"))
    dog.watch(causes.put)
    assert causes.get(timeout=60) == "deciding has made no progress for 0 s (the cause)"
    assert next(checks) == 50 + 6


def test_a_library_that_keeps_the_interpreter_ends_the_process_too():
    program = """
import re, time
from starsieve_agents.monitoring.watchdog import Watchdog
Watchdog(limit_seconds=0.2).guard_the_interpreter()
time.sleep(1)
print("idle time does not count", flush=True)
re.match("(a+)+b", "a" * 100)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stdout) == (-signal.SIGPROF, "idle time does not count\n")
    assert "in match" in ended.stderr
