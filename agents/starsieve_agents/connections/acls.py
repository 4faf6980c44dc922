"""The least rights with which a worker runs on a Kafka that checks them."""

import re
from dataclasses import dataclass
from typing import Literal

from starsieve_agents.connections.topics import Topics

# Read and Write each imply Describe. Workers read their own output to serve the API and the dashboard.
READ, WRITE = ("Read",), ("Write",)
DESCRIBE_CONFIGS = ("DescribeConfigs",)  # to learn how large a record may be


@dataclass(frozen=True)
class Acl:
    resource: Literal["topic", "group", "transactional-id"]
    name: str
    pattern: Literal["literal", "prefixed"]
    operations: tuple[str, ...]


def worker_acls(topics: Topics) -> list[Acl]:
    read_only = (*topics.documents, topics.feedback, topics.shards)
    written = (topics.profiles, topics.decisions, topics.clusters, topics.dead_letters, topics.journal, topics.history)
    shards, clusterer = f"{topics.prefix}-shard-", f"{topics.prefix}-clusterer"
    return [
        *(Acl("topic", name, "literal", READ) for name in read_only),
        *(Acl("topic", name, "literal", READ + WRITE + DESCRIBE_CONFIGS) for name in written),
        Acl("group", topics.prefix, "literal", READ),
        Acl("group", shards, "prefixed", READ),
        Acl("group", clusterer, "literal", READ),
        Acl("transactional-id", shards, "prefixed", WRITE),
        Acl("transactional-id", clusterer, "literal", WRITE),
    ]


def operation_constant(operation: str) -> str:
    """Kafka's tools say DescribeConfigs, and its protocol DESCRIBE_CONFIGS."""
    return re.sub(r"\B(?=[A-Z])", "_", operation).upper()
