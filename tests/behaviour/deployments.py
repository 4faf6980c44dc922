"""The two deployments behind one face: `serve` is fed over HTTP, and a worker through its topics."""

import json
from uuid import uuid4

from kafka import KafkaConsumer, KafkaProducer, TopicPartition

from serving import eventually, segment
from starsieve_agents.connections.topics import MESSAGE_BYTES, PARTITIONS


def encoded(message):
    return message if message is None or isinstance(message, bytes) else json.dumps(message).encode()


def unique_word():
    return f"w{uuid4().hex[:12]}"


class Deployment:
    def watch(self, **fields):
        """A new profile that is sure to deliver every document that holds its id."""
        word = unique_word()
        self.send("profile", {"id": word, "always": [word], **fields}, key=word)
        return word

    def settle(self):
        """Returns once every document and profile sent so far has been handled."""
        word = self.watch()
        self.send("document", {"id": word, "text": word})
        eventually(lambda: self.published(word))

    def decided(self, profile):
        """All decisions on what has been sent, as the API lists them; they must be the published ones."""
        word = unique_word()
        self.send("document", {"id": word, "text": f"{profile} closes the list"})
        eventually(lambda: any(one["doc_id"] == word for one in self.published(profile)))
        eventually(lambda: self.http.decisions(profile) == self.published(profile))
        return [one for one in self.published(profile) if "closes the list" not in one["snippet"]]

    def judgements(self, profile):
        report = self.http.get(f"/api/profiles/{profile}/report")
        return {one["doc_id"]: one["relevant"] for one in report.json()["judgements"]} if report.is_success else None

    def dead_letter(self, holding):
        def find():
            return next((one for one in self.http.every("/api/dead-letters") if holding in one["start"]), None)

        return eventually(find)


class Embedded(Deployment):
    def __init__(self, http):
        self.http = http

    def send(self, kind, message, key=None):
        response = self._request(kind, message, key)
        assert response.is_success, response.text

    def refusal(self, kind, message, key=None):
        response = self._request(kind, message, key)
        assert 400 <= response.status_code < 500, response.text
        return response.json()["detail"]

    def published(self, profile):
        return self.http.decisions(profile)

    def _request(self, kind, message, key):
        if kind == "profile":
            method = "DELETE" if message is None else "PUT"
            return self.http.request(method, f"/api/profiles/{segment(key)}", content=encoded(message))
        return self.http.post("/api/documents" if kind == "document" else "/api/feedback", content=encoded(message))


class OnKafka(Deployment):
    def __init__(self, worker, address, topics):
        self.worker, self.http, self.topics = worker, worker.http, topics
        self._producer = KafkaProducer(bootstrap_servers=address, max_request_size=MESSAGE_BYTES)
        self._consumer = KafkaConsumer(
            bootstrap_servers=address,
            isolation_level="read_committed",
            auto_offset_reset="earliest",
            fetch_max_wait_ms=20,
        )
        decisions = [TopicPartition(topics.decisions, number) for number in range(PARTITIONS)]
        self._consumer.assign([*decisions, TopicPartition(topics.dead_letters, 0), TopicPartition(topics.profiles, 0)])
        self._records = []

    def send(self, kind, message, key=None, headers=None):
        topic = {"document": self.topics.documents[0], "profile": self.topics.profiles}.get(kind, self.topics.feedback)
        return self._producer.send(topic, encoded(message), key and key.encode(), headers, partition=0).get(60)

    def refusal(self, kind, message, key=None):
        sent = self.send(kind, message, key)
        place = {"topic": sent.topic.encode(), "partition": b"0", "offset": b"%d" % sent.offset}
        (letter,) = eventually(
            lambda: [
                one for one in self.records(self.topics.dead_letters) if place.items() <= dict(one.headers).items()
            ]
        )
        if "truncated" in dict(letter.headers):
            assert encoded(message).startswith(letter.value)
        else:
            assert letter.value == encoded(message)
        return dict(letter.headers)["cause"].decode()

    def published(self, profile):
        return [json.loads(one.value) for one in self.records(self.topics.decisions) if one.key == profile.encode()]

    def records(self, topic):
        assert self.worker.running, self.worker.log
        for batch in self._consumer.poll(timeout_ms=20).values():
            self._records += batch
        return [one for one in self._records if one.topic == topic]

    def close(self):
        self._producer.close()
        self._consumer.close()
