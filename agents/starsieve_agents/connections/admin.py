"""Kafka's admin client: a first connection that fails quickly and clearly, and missing topics."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from kafka import KafkaAdminClient, errors
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ACLResourcePatternType, ResourcePattern, ResourceType

from starsieve_agents.connections.acls import Acl, operation_constant
from starsieve_agents.connections.diagnosis import diagnosed
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.oauth import tokens_for
from starsieve_agents.connections.topics import TopicPlan

CONNECT_MS = 4000


@contextmanager
def explained(kafka: KafkaSettings) -> Iterator[None]:
    """Turn kafka-python's errors into a ServerError."""
    try:
        yield
    except errors.AuthorizationError as error:
        raise ServerError(
            f"Kafka at {kafka.servers} denies this to the signed-in user: check its ACLs ({error})"
        ) from None
    except errors.KafkaError as error:
        raise ServerError(f"Kafka at {kafka.servers}: {error}") from None


@contextmanager
def admin_client(kafka: KafkaSettings) -> Iterator[KafkaAdminClient]:
    """Raises ServerError within seconds if Kafka cannot be reached, and for errors inside the block."""
    if kafka.oauth:
        tokens_for(kafka).current()
    with diagnosed(kafka):
        admin = KafkaAdminClient(**kafka.client_options(), bootstrap_timeout_ms=CONNECT_MS)
    with explained(kafka), admin:
        _check_advertised(admin, kafka)
        yield admin


def _check_advertised(admin: KafkaAdminClient, kafka: KafkaSettings) -> None:
    """A broker in a container often tells clients an address that they cannot reach. Requests would wait for it."""
    # The public describe_cluster is itself such a request.
    advertised = [(broker.host, broker.port) for broker in admin._manager.cluster.brokers()]
    for address in advertised:
        with suppress(OSError), socket.create_connection(address, CONNECT_MS / 1000):
            return
    shown = ", ".join(f"{host}:{port}" for host, port in advertised)
    raise ServerError(
        f"Kafka at {kafka.servers} answers, but sends clients to {shown}, "
        "which cannot be reached from here: mend its advertised.listeners, or use another listener"
    )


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
    missing = [plan for plan in plans if plan.name not in existing]
    for plan in missing:
        _create(admin, plan, replication)
    if missing:
        admin.wait_for_topics([plan.name for plan in missing], timeout_ms=30_000)
    return [plan.name for plan in missing]


def _create(admin: KafkaAdminClient, plan: TopicPlan, replication: int | None) -> None:
    layout = {"num_partitions": plan.partitions, "replication_factor": replication or -1}
    for settings in plan.choices():
        (topic,) = admin.create_topics({plan.name: layout | {"configs": settings}}, raise_errors=False)["topics"]
        if topic["error_code"] in (0, errors.TopicAlreadyExistsError.errno):  # another worker may be first
            return
    cause = topic.get("error_message") or errors.for_code(topic["error_code"]).__name__
    raise ServerError(
        f"the topic {plan.name} is missing and could not be created ({cause}): "
        "have an administrator run `starsieve topics --create`"
    )


def grant_acls(admin: KafkaAdminClient, principal: str, acls: Iterable[Acl]) -> None:
    bindings = []
    for acl in acls:
        kind = ResourceType[acl.resource.upper().replace("-", "_")]
        resource = ResourcePattern(kind, acl.name, ACLResourcePatternType[acl.pattern.upper()])
        bindings += [
            ACL(principal, "*", ACLOperation[operation_constant(name)], ACLPermissionType.ALLOW, resource)
            for name in acl.operations
        ]
    for failure in admin.create_acls(bindings)["failed"]:
        if failure is errors.SecurityDisabledError:
            raise ServerError("this Kafka has no authorizer, so it neither needs nor takes ACLs")
        raise failure()
