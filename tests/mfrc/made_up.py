"""Made-up pages whose topics are known. The words are nonsense, so no word vector helps."""

import random

SYLLABLES = [consonant + vowel for consonant in "bdfgkmptvz" for vowel in "aiou"]


def word(*name):
    return "".join(random.Random(repr(name)).choices(SYLLABLES, k=4))


def text_on(topic, rng, length=30, topical=0.4):
    own = [word(topic, rng.randrange(30)) for _ in range(round(length * topical))]
    return " ".join(own + [word("common", rng.randrange(300)) for _ in range(length - len(own))])


def pages_on(topics, each=30, seed=0, **shape):
    """Shuffled pages, and the position of each one's topic among `topics`."""
    rng = random.Random(seed)
    classes = [number for number in range(len(topics)) for _ in range(each)]
    rng.shuffle(classes)
    return [{"id": f"{seed}-{i}", "text": text_on(topics[c], rng, **shape)} for i, c in enumerate(classes)], classes
