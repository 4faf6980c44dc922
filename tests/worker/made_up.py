"""Made-up documents on made-up topics."""

import random

TOPICS = 12
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


def _words(seed, count):
    chance = random.Random(seed)
    return ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(count)]


COMMON = _words("common", 400)
VOCABULARIES = [_words(topic, 25) for topic in range(TOPICS)]


def document(chance, name, topic=None):
    topic = chance.randrange(TOPICS) if topic is None else topic
    words = chance.choices(VOCABULARIES[topic], k=chance.randint(5, 25)) + chance.choices(COMMON, k=30)
    words += chance.choices(chance.choice(VOCABULARIES), k=4)
    chance.shuffle(words)
    return {"id": name, "title": " ".join(words[:4]), "text": " ".join(words[4:]), "meta": {"topic": topic}}


def documents(count, seed=0):
    chance = random.Random(seed)
    return [document(chance, f"{seed}-{number}") for number in range(count)]


def profile(chance, name, topic):
    return {
        "id": name,
        "keywords": " ".join(chance.sample(VOCABULARIES[topic], 6)),
        "examples": [document(chance, f"example-{n}", topic) for n in range(chance.randrange(3))],
        "rule": chance.choice(["calibrated", "calibrated", "star"]),
        "emit": chance.choice(["relevant", "relevant", "candidates"]),
    }


def profiles(count):
    chance = random.Random(count)
    return [profile(chance, f"p{number}", number % TOPICS) for number in range(count)]


def watch(name, word="beacon"):
    """A profile that delivers every document with this word, and no other."""
    return {"id": name, "always": [word]}


def beacons(*names, word="beacon"):
    return [{"id": name, "text": f"{word} number {name}"} for name in names]
