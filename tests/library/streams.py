"""Seeded synthetic streams: a few subjects, each with words of its own, over a common vocabulary."""

import random

SUBJECTS = {
    "grain": "wheat corn harvest barley grain farmers crop acres bushel drought silo sowing",
    "football": "football goal striker league match penalty coach stadium keeper midfield referee season",
    "malware": "ransomware malware exploit phishing breach botnet patch firewall hackers trojan backdoor encryption",
    "space": "orbit rocket satellite launch astronaut lunar telescope spacecraft booster payload capsule comet",
    "banks": "bank interest inflation bonds lending deposit currency mortgage credit treasury yield loans",
    "health": "vaccine hospital patients virus doctors clinic therapy surgery nurses infection dose trial",
}
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]
COMMON = ["".join(random.Random(number).choices(_SYLLABLES, k=3)) for number in range(1500)]


def story(subject, rng, words=30):
    own = rng.choices(SUBJECTS[subject].split(), k=words // 3) if subject else []
    text = own + rng.choices(COMMON, k=words - len(own))
    rng.shuffle(text)
    return " ".join(text)


def documents(count, seed=0, prefix="d", subjects=tuple(SUBJECTS)):
    """Half of them are on no subject. `meta.subject` tells the truth."""
    rng = random.Random(seed)
    chosen = [rng.choice([*subjects, *[None] * len(subjects)]) for _ in range(count)]
    return [
        {"id": f"{prefix}{number}", "text": story(subject, rng), "meta": {"subject": subject}}
        for number, subject in enumerate(chosen)
    ]


def profile(subject, **more):
    return {"id": subject, "keywords": " ".join(SUBJECTS[subject].split()[:4]), **more}


def events(count, seed):
    """Documents with repeats and updates among them, and profiles, edits, feedback and erasures between."""
    rng = random.Random(seed)
    stream, result = documents(count, seed), []
    for number, document in enumerate(stream):
        result.append(("document", document))
        subject, earlier = rng.choice(list(SUBJECTS)), stream[rng.randrange(max(0, number - 40), number + 1)]
        chance = rng.random() * (0.1 if number < 6 else 1)
        if chance < 0.02 or number < 6:
            options = [
                {},
                {"rule": "star", "examples": [story(subject, rng) for _ in range(3)]},
                {"examples": [earlier], "emit": "candidates", "must_not": [rng.choice(COMMON)]},
                {"always": [rng.choice(COMMON)], "favour": "recall", "where": {"subject": {"not": ["space"]}}},
                {"backfill": number < 300},
            ]
            result.append(("profile", profile(subject, **rng.choice(options))))
        elif chance < 0.25:
            subject = earlier["meta"]["subject"] or subject
            relevant = rng.choice([True, True, True, False, None])
            result.append(("feedback", subject, earlier["id"], relevant, rng.choice(["document"] * 5 + ["star"])))
        elif chance < 0.27:
            result.append(("document", earlier))
        elif chance < 0.29:
            result.append(("document", {**earlier, "text": earlier["text"] + " corrected"}))
        elif chance < 0.293:
            result.append(("erase", earlier["id"]))
        elif chance < 0.295:
            result.append(("delete", subject))
    return result


def play(sieve, events, batch=lambda: 1000, only=None):
    """The decisions, with runs of documents cut into batches of the sizes that `batch` gives."""
    decisions, waiting = [], []

    def flush():
        while waiting:
            size = batch()
            decisions.extend(sieve.process(waiting[:size]))
            del waiting[:size]

    for kind, first, *rest in events:
        if kind == "document":
            waiting.append(first)
            continue
        flush()
        if kind == "erase":
            sieve.erase(first)
        elif kind == "profile" and (only is None or first["id"] in only):
            decisions.extend(sieve.put_profile(first))
        elif kind == "feedback" and first in sieve and sieve.knows(first, rest[0]):
            sieve.feedback(first, rest[0], rest[1], scope=rest[2])
        elif kind == "delete" and first in sieve:
            sieve.delete_profile(first)
    flush()
    return decisions
