"""Rebuild the filter's trained networks from labelled corpora.

    python training/rule.py DATA/reuters DATA/20newsgroups ... [--left-out FOLDER]

Each folder holds docs.jsonl.gz (documents with `id` and `labels`) and perhaps topics.jsonl (`id`, `title`). Simulated
readers follow topics in streams drawn from each corpus, in rounds: the model of one round decides in the next, so that
training sees the situations which the rule itself brings about.
"""

import argparse
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bootstrap import bootstrap_model
from networks import fit_model
from replays import Records, Replay, loosen_theta
from threadpoolctl import threadpool_limits
from topics import Corpus

from starsieve.filtering import evidence

OUTPUT = Path(__file__).parent.parent / "shared/starsieve/data/model.npz"
VARIANTS = {
    "": slice(0),
    "-without-stars": slice(evidence.STAR, evidence.RAW),
    "-without-graph": slice(evidence.NEAREST, evidence.RAW),
}


def prepare_process() -> None:
    threadpool_limits(1)
    loosen_theta()


def replays_of(folder: Path, model: Path, round_number: int, streams: int) -> Records:
    corpus, first = Corpus(folder), zlib.crc32(f"{folder.name} {round_number}".encode())
    return Records.joined([Replay(corpus, model, first + number).run() for number in range(streams)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--output", type=Path, default=OUTPUT)
    parser.add_argument("--left-out", type=Path, help="also write here, for each corpus, models trained without it")
    parser.add_argument("--streams", type=int, nargs="+", default=[2, 8, 12], help="of each corpus, in each round")
    args = parser.parse_args()
    threadpool_limits(1)
    model, rounds = bootstrap_model(), []
    with TemporaryDirectory() as scratch, ProcessPoolExecutor(initializer=prepare_process) as processes:
        for number, streams in enumerate(args.streams):
            model.save(deciding := Path(scratch) / "model.npz")
            work = partial(replays_of, model=deciding, round_number=number, streams=streams)
            rounds.append(Records.joined(list(processes.map(work, args.corpora))))
            records = Records.joined(rounds[1:] or rounds)  # the hand-set rule's replays serve only to get away from it
            model = fit_model(records)
            print(f"round {number + 1}: trained on {len(records.relevant):,} candidates", flush=True)
        model.save(args.output)
        if args.left_out:
            args.left_out.mkdir(parents=True, exist_ok=True)
            for folder in args.corpora:
                others = records[records.corpus != folder.name.encode()]
                for variant, fitted in zip(
                    VARIANTS, processes.map(partial(fit_model, others), VARIANTS.values()), strict=True
                ):
                    fitted.save(args.left_out / f"{folder.name}{variant}.npz")


if __name__ == "__main__":
    main()
