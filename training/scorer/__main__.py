"""Rebuild shared/starsieve/data/model.npz from labelled corpora. Needs the `training` extra.

    python -m training.scorer DATA [--left-out FOLDER]

Each folder in DATA holds docs.jsonl.gz (documents with `id` and `labels`) and perhaps topics.jsonl (`id`, `title`).
Simulated readers follow topics in streams drawn from each corpus, in rounds: the model of one round decides in the
next, so that training sees the situations which the model itself brings about.
"""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits
from training.scorer.corpora import disguised, draw_stream, mixed, read_corpus
from training.scorer.networks import first_model, fit_model
from training.scorer.replays import Replay, Samples
from training.scorer.topics import Topic, absent_topic, draw_topic

from starsieve.matching.network import Model

OUTPUT = Path(__file__).parents[2] / "shared/starsieve/data/model.npz"
PROFILES, ABSENT_PROFILES, BREAKING, SHORT_STREAMS = 32, 4, 5, 3  # for each long stream
COLD = 0.1  # of the long streams start with little or no traffic
SIZES = (400, 7000)  # of a stream
# The shares of streams that are in several languages, that have another corpus mixed in, and whose letters are swapped.
TRANSLATED, MIXED, DISGUISED = 0.35, 0.15, 0.06


def families_in(data: Path) -> list[list[Path]]:
    """Corpora with the same labels are taken for translations of one another, and are left out together."""
    families = defaultdict(list)
    for folder in sorted(path.parent for path in data.glob("*/docs.jsonl.gz")):
        if len(labels := read_corpus(folder).labels) > 2:
            families[tuple(labels)].append(folder)
    return list(families.values())


def replay(families: list[list[Path]], model: Model, seed: tuple[int, int, int]) -> Samples:
    """The seed is the round, the stream's number and the family's."""
    rng, family = np.random.default_rng(seed), seed[2]
    size, used = int(np.exp(rng.triangular(*np.log([SIZES[0], SIZES[1], SIZES[1]])))), 1 << family
    own, chance = [read_corpus(folder) for folder in rng.permutation(families[family])], rng.random()
    stream = draw_stream(own[0], size, rng)
    if len(own) > 1 and rng.random() < TRANSLATED:
        count = min(rng.integers(2, 5), len(own))
        shares = np.array_split(rng.permutation(min(len(each.pages) for each in own)), count)
        stream = mixed([each[rows] for each, rows in zip(own, shares, strict=False)], rng)
    ids = {page.id for page in stream.pages}
    other = (family + rng.integers(1, max(len(families), 2))) % len(families)
    if chance < MIXED and len(families) > 1:
        added = draw_stream(read_corpus(rng.choice(families[other])), int(len(ids) * rng.uniform(0.3, 1.2)), rng)
        added = disguised(added) if rng.random() < 0.3 else added
        added.labels = {}
        stream, used = mixed([stream, added], rng), used | 1 << other
    elif chance > 1 - DISGUISED and stream.pages[0].text.isascii():
        stream = disguised(stream)
    unsure = np.array([page.id not in ids for page in stream.pages])
    topics = [draw_topic(stream, rng) for _ in range(PROFILES)]
    if len(families) > 1:
        elsewhere = draw_stream(read_corpus(rng.choice(families[other])), SIZES[0] * 3, rng)
        topics += [absent_topic(elsewhere, other, len(unsure), rng) for _ in range(ABSENT_PROFILES)]
    start = rng.choice([0, 30]) if rng.random() < COLD else min(rng.uniform(0.1, 0.35) * len(unsure), 3000)
    # News breaks: the first topics have nothing before the start.
    breaking = [topic.relevant for topic in topics[:BREAKING] if topic.relevant.mean() < 0.05]
    early = np.flatnonzero(np.any(breaking, axis=0)[: int(start)]) if breaking else []
    places = np.arange(len(unsure), dtype=float)
    places[early] = rng.uniform(start + len(early), len(places), len(early))
    order = np.argsort(places, kind="stable")
    stream, unsure, topics = stream[order], unsure[order], [topic.among(order) for topic in topics]
    replays = [Replay(stream, unsure, topics, int(start), model, rng)]
    for _ in range(SHORT_STREAMS):
        rows, few = _short_stream(topics, rng)
        start = rng.choice([0, rng.integers(len(rows) // 2)])
        replays.append(Replay(stream[rows], unsure[rows], few, int(start), model, rng))
    return Samples.joined([each.run(used) for each in replays])


def _short_stream(topics: list[Topic], rng: np.random.Generator) -> tuple[np.ndarray, list[Topic]]:
    """A person's own few feeds: some of the topics are common in them, and the others as rare as ever."""
    few = [topics[number] for number in rng.choice(len(topics), 6, replace=False)]
    chances = np.full(len(few[0].relevant), 1 / len(few[0].relevant))
    for topic in few[: rng.integers(1, 4)]:
        chances += rng.uniform(0.1, 0.5) * topic.relevant / max(topic.relevant.sum(), 1)
    size = min(int(np.exp(rng.uniform(np.log(10), np.log(150)))), len(chances))
    rows = rng.permutation(rng.choice(len(chances), size, replace=False, p=chances / chances.sum()))
    return rows, [topic.among(rows) for topic in few]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, default=OUTPUT)
    parser.add_argument("--left-out", type=Path, help="also write here, for each corpus, a model trained without it")
    parser.add_argument("--streams", type=int, nargs="+", default=[1, 3, 16], help="of each corpus, in each round")
    args = parser.parse_args()
    threadpool_limits(1)
    families, model, rounds = families_in(args.data), first_model(), []
    with ProcessPoolExecutor() as processes:
        for number, streams in enumerate(args.streams):
            seeds = [
                (number, i, family)
                for family, each in enumerate(families)
                for i in range(int(streams * len(each) ** 0.5))
            ]
            rounds.append(Samples.joined(list(processes.map(partial(replay, families, model), seeds))))
            samples = Samples.joined(
                rounds[1:] or rounds
            )  # the hand-set model's replays serve only to get away from it
            model = fit_model(samples)
            print(f"round {number + 1}: trained on {len(samples.relevant):,} candidates", flush=True)
    model.save(args.output)
    for number, family in enumerate(families if args.left_out else ()):
        args.left_out.mkdir(parents=True, exist_ok=True)
        without = fit_model(samples[samples.families >> number & 1 == 0])
        for folder in family:
            without.save(args.left_out / f"{folder.name}.npz")


if __name__ == "__main__":
    main()
