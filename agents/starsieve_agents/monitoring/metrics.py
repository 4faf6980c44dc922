"""Every Prometheus metric, in one list. None has a label per profile: there may be a million."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
SECONDS = (0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.25, 0.4, 0.6, 1, 2.5, 5, 15, 60, 300)


class Metrics:
    """The metrics of one process. Safe to update from any thread."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)

        self.ingested = self._counter("ingested", "Input records written to the journal.", "kind")
        self.documents = self._counter("documents", "Documents decided. Every worker decides every document.")
        self.repeats = self._counter("repeats", "Documents skipped because they were sent before.")
        self.candidates = self._counter("candidates", "Pairs of document and profile that passed theta.")
        self.deliveries = self._counter("deliveries", "Decisions that a document is relevant.")
        self.feedback = self._counter("feedback", "Judgements applied.")
        self.dead_letters = self._counter("dead_letters", "Records refused.")
        self.windows = self._counter("windows", "Windows of pages clustered and published.")
        self.takeovers = self._counter("takeovers", "Shards taken over.")
        self.snapshot_failures = self._counter("snapshot_failures", "Snapshots that the store did not accept.")
        self.input_expired = self._counter(
            "input_expired", "Input records that expired before they were read.", "topic"
        )
        self.unread_text = self._counter("unread_text", "Input records with text in a field that is not read.")
        self.polls = self._counter("polls", "Polls of sources.", "outcome")
        self.messages = self._counter("messages", "Messages to destinations.", "outcome")
        self.messages_expired = self._counter(
            "messages_expired", "Times that decisions expired before their destination took them."
        )

        self.ready = self._gauge("ready", "1 once state is loaded and decisions flow.")
        self.profiles = self._gauge("profiles", "Profiles held by this process.")
        self.shards_owned = self._gauge("shards_owned", "Shards that this worker decides for.")
        self.shards = self._gauge("shards", "Shards of the deployment.")
        self.input_lag = self._gauge("input_lag_records", "Records of this worker's partitions not yet read.", "topic")
        self.journal_lag = self._gauge("journal_lag_entries", "Journal entries not yet decided.")
        self.snapshot_time = self._gauge("snapshot_timestamp_seconds", "When state was last stored.")
        self.sources_failing = self._gauge("sources_failing", "Sources whose last poll failed.")
        self.destinations_failing = self._gauge("destinations_failing", "Destinations whose last message failed.")
        self.destination_delay = self._gauge(
            "destination_delay_seconds", "How long the destination furthest behind has been failing."
        )

        self.latency = self._histogram("latency_seconds", "From a batch's arrival to its committed decisions.")
        self.snapshot_seconds = self._histogram("snapshot_seconds", "Time taken to store state.")
        self.clustering_seconds = self._histogram("clustering_seconds", "Time taken to cluster a window.")

    def render(self) -> bytes:
        """The body of /metrics."""
        return generate_latest(self.registry)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, namespace="starsieve", registry=self.registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, labels, namespace="starsieve", registry=self.registry)

    def _histogram(self, name: str, meaning: str) -> Histogram:
        return Histogram(name, meaning, namespace="starsieve", registry=self.registry, buckets=SECONDS)
