"""A seeded stream of documents, feedback, profile changes and bad records, sent from a thread."""

import json
import random
import threading
import time
from collections import deque

from worker import made_up
from worker.deployment import encode

STEADY_PROFILES = 24
TURN_SECONDS = 0.05
DATED_FROM, DATED_EVERY = time.time() - 365 * 86_400, 3  # as in a backlog, so that windows close by the pages' dates
POISON = [
    encode({"id": "hidden", "html": "<html hidden><body>wheat</body></html>"}),
    encode({"id": "fonts", "html": "".join(f"<p><font size={size}>x" for size in range(2000))}),
    encode({"id": "bold", "html": "<b>x" * 200_000}),
    encode({"id": "deep", "text": "wheat", "meta": json.loads('{"a":' * 100 + "1" + "}" * 100)}),
    encode({"id": "late", "text": "wheat", "time": 1e300}),
    encode({"id": "large", "text": "wheat harvest " * 150_000}),  # fine, but more than one record of the journal
    encode({"id": ["no"], "text": 7}),
    b'{"id": "half", "text": "wheat \\ud800"}',
]


class Latin1(str):
    """A header's name that kafka-python sends in this encoding."""

    def encode(self, *_):
        return super().encode("latin-1")


class Load(threading.Thread):
    def __init__(self, deployment, seed, rate):
        super().__init__(daemon=True)
        self._topics, self._chance, self._rate = deployment.topics, random.Random(seed), rate
        self._producer = deployment.new_producer(enable_idempotence=True, delivery_timeout_ms=600_000)
        self._recent, self._count, self._profile_records = deque(maxlen=300), 0, 0
        self._finished = threading.Event()
        self._error = None
        deployment.profiles(*made_up.profiles(STEADY_PROFILES))

    def run(self):
        try:
            while not self._finished.wait(TURN_SECONDS):
                for _ in range(round(self._rate * TURN_SECONDS)):
                    self._send_one()
        except Exception as error:
            self._error = error

    def finish(self, records=0):
        """Ends with this many more at once."""
        self._finished.set()
        self.join()
        for _ in range(records):
            self._send_one()
        self._producer.flush()
        assert self._error is None, repr(self._error)

    def poison(self):
        for value in POISON:
            self._producer.send(self._topics.documents[0], value)
        self._producer.send(self._topics.profiles, b'{"id": "poison", "must": 7}', b"poison")
        for topic in self._topics.documents[0], self._topics.profiles, self._topics.feedback:
            self._producer.send(topic, b'{"id": "header", "text": "wheat"}', b"header", [(Latin1("café"), b"1")])
        self._producer.flush()

    def _send_one(self):
        draw = self._chance.random()
        if draw < 0.85 or not self._recent:
            self._count += 1
            dated = {"time": DATED_FROM + DATED_EVERY * self._count}
            self._recent.append(made_up.document(self._chance, f"d{self._count}") | dated)
            self._document(self._recent[-1])
        elif draw < 0.96:
            self._feedback()
        elif draw < 0.97:
            self._document(self._chance.choice(self._recent))
        elif draw < 0.98:
            self._document(made_up.document(self._chance, self._chance.choice(self._recent)["id"]))
        elif draw < 0.99:
            self._profile()
        elif draw < 0.995:
            self._producer.send(self._topics.documents[0], b'{"cut short": ')
        else:
            self._producer.send(self._topics.feedback, encode({"profile_id": "nobody", "doc_id": 1, "relevant": True}))

    def _document(self, document):
        self._producer.send(self._topics.documents[0], encode(document | {"profiles_before": self._profile_records}))

    def _feedback(self):
        """On the latest document as often as on an older one, so that some of it overtakes its document."""
        chance = self._chance
        document = chance.choice([self._recent[-1], chance.choice(self._recent)])
        number = chance.choice([document["meta"]["topic"], chance.randrange(STEADY_PROFILES)])
        truth = number % made_up.TOPICS == document["meta"]["topic"]
        given = {
            "profile_id": f"p{number}",
            "doc_id": document["id"],
            "relevant": chance.choices([truth, not truth, None], [18, 1, 1])[0],
            "scope": chance.choices(["document", "star"], [9, 1])[0],
        }
        self._producer.send(self._topics.feedback, encode(given))

    def _profile(self):
        """Edit a steady profile, or make or delete a passing one."""
        chance = self._chance
        number = chance.randrange(2 * STEADY_PROFILES)
        profile = made_up.profile(chance, f"p{number}", number % made_up.TOPICS)
        deleted = number >= STEADY_PROFILES and chance.random() < 0.6
        sent = self._producer.send(self._topics.profiles, None if deleted else encode(profile), profile["id"].encode())
        self._profile_records = sent.get(timeout=600).offset + 1
