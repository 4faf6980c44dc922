"""The long run of the fault harness. From the tests folder: python -m worker.faults --faults 200"""

import argparse
import random
import signal
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from worker.faults.harness import Harness


def plan(harness, chance):
    """Every kind of fault in a random order, before and after the journal's start has expired."""
    first, second = [*harness.faults(), "lose_redis_and_every_worker"], [*harness.faults(), "restart_from_redis_alone"]
    chance.shuffle(first)
    chance.shuffle(second)
    return [*first, "expire_journal", "roll_redis_back", *second]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200, help="at least this many")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rate", type=int, default=20, help="records a second")
    parser.add_argument("--only", nargs="+", metavar="FAULT", help="these alone in each round, in this order")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it stops its workers and servers
    delays, faults, decisions, seed = defaultdict(list), 0, 0, arguments.seed
    while faults < arguments.faults:
        folder = Path(tempfile.mkdtemp(prefix="starsieve-faults-"))
        print(f"seed {seed}, logs in {folder}", flush=True)
        with Harness(folder, seed, arguments.rate) as harness:
            for name in arguments.only or plan(harness, random.Random(seed)):
                harness.inflict(name)
                faults += 1
                print(f"{faults:4} {name:32} decisions after {harness.delays[name][-1]:4.1f} s", flush=True)
            oracle = harness.check()
        decisions += len(oracle.decisions)
        counts = f"{oracle.sieve.documents_seen:,} documents, {len(oracle.refused):,} dead letters"
        print(f"{counts}, {harness.windows} windows, {len(oracle.decisions):,} decisions: all equal", flush=True)
        for name, seconds in harness.delays.items():
            delays[name] += seconds
        seed += 1
    print(f"\n{faults} faults, {decisions:,} decisions, none lost, repeated or different\n")
    print(f"{'fault':32} count  median s  longest s")
    for name, seconds in sorted(delays.items()):
        print(f"{name:32} {len(seconds):5} {median(seconds):9.1f} {max(seconds):10.1f}")


if __name__ == "__main__":
    main()
