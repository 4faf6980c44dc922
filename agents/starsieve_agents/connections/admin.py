"""Kafka's admin client: a first connection that fails quickly and clearly, and missing topics."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from kafka import KafkaAdminClient, errors

from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.topics import TopicPlan

CONNECT_MS = 4000


@contextmanager
def explained(kafka: KafkaSettings) -> Iterator[None]:
    """Turn kafka-python's errors into a ServerError."""
    try:
        yield
    except errors.KafkaError as error:
        raise ServerError(f"Kafka at {kafka.servers}: {error}") from None


@contextmanager
def admin_client(kafka: KafkaSettings) -> Iterator[KafkaAdminClient]:
    """Raises ServerError within seconds if Kafka cannot be reached, and for errors inside the block."""
    with explained(kafka), KafkaAdminClient(**kafka.client_options(), bootstrap_timeout_ms=CONNECT_MS) as admin:
        yield admin


def describe_topics(admin: KafkaAdminClient, names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Those of the topics that exist, by name, each with its `topic_id` and `partitions`."""
    described = admin.describe_topics(list(names))
    hidden = [topic["name"] for topic in described if topic["error_code"] == errors.TopicAuthorizationFailedError.errno]
    if hidden:
        raise ServerError(f"Kafka denies access to {', '.join(hidden)}: grant the ACLs that `starsieve topics` prints")
    missing = errors.UnknownTopicOrPartitionError.errno
    return {topic["name"]: topic for topic in described if topic["error_code"] != missing}


def ensure_topics(admin: KafkaAdminClient, plans: list[TopicPlan], replication: int | None = None) -> list[str]:
    """Create the missing topics and return their names. If none is missing, the right to describe them is enough."""
    existing = describe_topics(admin, (plan.name for plan in plans))
    wanted = {
        plan.name: {
            "num_partitions": plan.partitions,
            "replication_factor": replication or -1,
            "configs": plan.settings,
        }
        for plan in plans
        if plan.name not in existing
    }
    if not wanted:
        return []
    for topic in admin.create_topics(wanted, raise_errors=False)["topics"]:
        if topic["error_code"] not in (0, errors.TopicAlreadyExistsError.errno):  # another worker may be first
            cause = topic.get("error_message") or errors.for_code(topic["error_code"]).__name__
            raise ServerError(
                f"the topic {topic['name']} is missing and could not be created ({cause}): "
                "have an administrator run `starsieve topics --create`"
            )
    admin.wait_for_topics(list(wanted), timeout_ms=30_000)
    return list(wanted)
