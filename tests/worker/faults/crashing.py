"""The `starsieve` command, but it kills itself just after commit step N once the file `crash-PID-N` exists.

It looks in the folder $CRASHES. The steps are numbered as in docs/guarantees.md. With the file `crash-PID-window`, the
worker and its clusterer die between sending a window and committing it. With `crash-PID-clustering`, the clusterer
alone dies over any window that holds the page `fatal`.
"""

import inspect
import os
import signal
import sys
from pathlib import Path

STEPS = range(1, 8)
PROGRAM = [sys.executable, __file__]


def armed(pid, step):
    return Path(os.environ["CRASHES"], f"crash-{pid}-{step}").exists()


def crash_after(owner, name, step, matters=lambda *_: True):
    original = getattr(owner, name)

    def after(result, arguments):
        if armed(os.getpid(), step) and matters(result, *arguments):
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    async def awaited(*arguments):
        return after(await original(*arguments), arguments)

    def called(*arguments):
        return after(original(*arguments), arguments)

    setattr(owner, name, awaited if inspect.iscoroutinefunction(original) else called)


def main():
    from starsieve_agents import cli
    from starsieve_agents.pipeline.deciding.cohort import Cohort
    from starsieve_agents.worker.agents.ingest import Intake
    from starsieve_agents.worker.agents.offsets import GroupOffsets
    from starsieve_agents.worker.shards.publisher import Transactions
    from starsieve_agents.worker.shards.snapshots import Snapshots

    send, has_output = Transactions._send, {}

    async def noting_output(publisher, output):
        has_output[publisher] = bool(output)
        await send(publisher, output)

    Transactions._send = noting_output
    crash_after(Intake, "_copy", 1, lambda _, intake, kind, spans: any(span.records for span in spans))
    crash_after(GroupOffsets, "commit", 2)
    crash_after(Cohort, "apply", 3, lambda turn, *_: turn.output)
    for step, name in enumerate(["_send", "_add_position", "_commit"], start=4):
        crash_after(Transactions, name, step, lambda _, publisher, *__: has_output.get(publisher))
    crash_after(Snapshots, "_write", 7)
    cli.main(prog_name="starsieve")


def watch_the_clusterer():
    from starsieve_agents.worker.agents import windows
    from starsieve_agents.worker.shards.publisher import Transactions

    send, cluster = Transactions._send, windows.cluster_window

    def cluster_or_die(window, *arguments):
        if armed(os.getppid(), "clustering") and any(page.id == "fatal" for page in window.pages):
            os.kill(os.getpid(), signal.SIGKILL)
        return cluster(window, *arguments)

    async def send_and_die(publisher, output):
        await send(publisher, output)
        if output[0].records and armed(os.getppid(), "window"):
            os.kill(os.getppid(), signal.SIGKILL)
            os.kill(os.getpid(), signal.SIGKILL)

    Transactions._send, windows.cluster_window = send_and_die, cluster_or_die


if __name__ == "__main__":
    main()
elif __name__ == "__mp_main__":
    watch_the_clusterer()
