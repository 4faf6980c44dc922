"""Whether the brokers and topics are as a worker needs them."""

from collections.abc import Iterator
from typing import Any

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource, ConfigResourceType

from starsieve_agents.cli.doctor.findings import Finding
from starsieve_agents.connections.acls import operation_constant, worker_acls
from starsieve_agents.connections.admin import admin_client, describe_topics
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.topics import DAY_MS, TopicPlan, Topics

OLDEST = (2, 8)  # the first with topic ids
DEFAULT_RECORD_BYTES = 1_000_000  # a little under what Kafka allows by default
INTERNAL_COPIES = (
    "offsets.topic.replication.factor",
    "transaction.state.log.replication.factor",
    "transaction.state.log.min.isr",
)
WRITTEN_BY_WORKERS = ("journal", "history", "decisions", "dead-letters")
READ_IN_ORDER = ("journal", "history")


def check_kafka(kafka: KafkaSettings, topics: Topics, shards: int | None) -> Iterator[Finding]:
    try:
        with admin_client(kafka) as admin:
            brokers = admin.describe_cluster()["brokers"]
            yield from _check_brokers(admin, kafka, brokers)
            needed = {acl.name: acl.operations for acl in worker_acls(topics) if acl.resource == "topic"}
            for plan in topics.plan(shards or 0):
                yield from _check_topic(admin, plan, needed[plan.name], len(brokers))
    except ServerError as error:
        yield Finding("fail", "kafka", str(error))


def _check_brokers(admin: KafkaAdminClient, kafka: KafkaSettings, brokers: list[dict[str, Any]]) -> Iterator[Finding]:
    first = brokers[0]["broker_id"]
    version = admin.get_broker_version_data(first).broker_version
    found = f"{len(brokers)} at {kafka.servers} ({kafka.protocol}), version {'.'.join(map(str, version))} or later"
    if version < OLDEST:
        yield Finding("warn", "kafka", f"brokers: {found}", "upgrade to 2.8, or a recreated topic goes unnoticed")
    else:
        yield Finding("ok", "kafka", f"brokers: {found}")
    settings = _settings(admin, ConfigResourceType.BROKER, str(first))
    for name in INTERNAL_COPIES:
        if int(settings.get(name) or 1) > len(brokers):
            found = f"{name} is {settings[name]}, so groups or transactions cannot start"
            yield Finding("fail", "kafka", found, f"set it to {len(brokers)} on the brokers, or add brokers")


def _check_topic(admin: KafkaAdminClient, plan: TopicPlan, needed: tuple[str, ...], brokers: int) -> Iterator[Finding]:
    try:
        topic = describe_topics(admin, [plan.name]).get(plan.name)
    except ServerError as error:
        yield Finding("fail", plan.name, str(error))
        return
    if topic is None:
        yield Finding("warn", plan.name, "missing", "run `starsieve topics --create`, or let a worker create it")
        return
    settings = _settings(admin, ConfigResourceType.TOPIC, plan.name)
    faults = [*_layout_faults(plan, topic, brokers), *_setting_faults(plan, settings)]
    allowed = topic.get("authorized_operations")
    if allowed and (denied := [operation for operation in needed if operation_constant(operation) not in allowed]):
        found, mend = f"no right to {' or '.join(denied)}", "run `starsieve topics --grant`"
        faults.append(Finding("warn" if denied == ["DescribeConfigs"] else "fail", plan.name, found, mend))
    seen = "settings not checked, without the right DescribeConfigs"
    if "max.message.bytes" in settings:
        seen = f"records of up to {int(settings['max.message.bytes']):,} bytes"
    yield from faults or [Finding("ok", plan.name, f"partitions: {len(topic['partitions'])}; {seen}")]


def _layout_faults(plan: TopicPlan, topic: dict[str, Any], brokers: int) -> Iterator[Finding]:
    partitions = topic["partitions"]
    found = f"{len(partitions)} partitions"
    if plan.role == "shards" and plan.partitions not in (0, len(partitions)):
        mend = f"start workers with --shards {len(partitions)}, or run `starsieve reshard`"
        yield Finding("fail", plan.name, f"{len(partitions)} shards, not {plan.partitions}", mend)
    if plan.role in READ_IN_ORDER and len(partitions) != 1:
        yield Finding("fail", plan.name, found, "use a topic with one partition")
    if plan.role == "feedback" and len(partitions) != 1:
        yield Finding("warn", plan.name, found, "key feedback by profile id, or an undo can overtake its judgement")
    if any(partition["leader_id"] < 0 for partition in partitions):
        yield Finding("fail", plan.name, "a partition has no leader", "start the broker that holds it")
    if brokers > 1 and any(len(partition["replica_nodes"]) == 1 for partition in partitions):
        yield Finding("warn", plan.name, "one copy only", "raise its replication factor")


def _setting_faults(plan: TopicPlan, settings: dict[str, str]) -> Iterator[Finding]:
    if not settings:
        return
    policy = settings.get("cleanup.policy", "delete")
    if plan.role == "profiles" and policy != "compact":
        yield Finding("warn", plan.name, "profiles expire from it", "set cleanup.policy=compact")
    if plan.role in WRITTEN_BY_WORKERS and "compact" in policy:
        yield Finding("fail", plan.name, "it is compacted, which drops records", "set cleanup.policy=delete")
    limit = int(settings.get("max.message.bytes", DEFAULT_RECORD_BYTES))
    if plan.role in WRITTEN_BY_WORKERS and limit < DEFAULT_RECORD_BYTES:
        mend = "set max.message.bytes to Kafka's default, 1048588, or more"
        yield Finding("warn", plan.name, f"records are limited to {limit:,} bytes", mend)
    if plan.role in READ_IN_ORDER and 0 <= int(settings.get("retention.ms", -1)) < DAY_MS:
        mend = f"set retention.ms={plan.settings['retention.ms']}: it must outlast any outage"
        yield Finding("warn", plan.name, "it keeps less than a day", mend)
    if plan.role == "history" and settings.get("message.timestamp.type") == "LogAppendTime":
        yield Finding("warn", plan.name, "erasing may miss late records", "set message.timestamp.type=CreateTime")
    if plan.role in READ_IN_ORDER and int(settings.get("retention.bytes", -1)) >= 0:
        yield Finding("warn", plan.name, "a burst can push unread entries out", "set retention.bytes=-1")


def _settings(admin: KafkaAdminClient, kind: ConfigResourceType, name: str) -> dict[str, str]:
    """Empty without the right to read them."""
    try:
        described = admin.describe_configs([ConfigResource(kind, name)], config_filter="all")
    except errors.AuthorizationError:
        return {}
    return {key: entry["value"] for key, entry in described[kind.name.lower()][name].items()}
