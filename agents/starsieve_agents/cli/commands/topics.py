"""`starsieve topics`: the topics and rights that a worker needs."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict

import click

from starsieve_agents.cli.output.options import json_option
from starsieve_agents.cli.output.progress import counted, note
from starsieve_agents.connections.acls import Acl, worker_acls
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.options import kafka_options, topic_options
from starsieve_agents.connections.topics import DEFAULT_SHARDS, TopicPlan, Topics
from starsieve_agents.worker.settings import MOST_SHARDS


@click.command()
@click.option("--create", is_flag=True, help="Create the topics that are missing.")
@click.option("--grant", is_flag=True, help="Grant the ACLs to --principal.")
@click.option("--script", is_flag=True, help="Print both as commands for Kafka's own tools.")
@click.option("--principal", default="User:starsieve", help="Whom the workers sign in as.")
@click.option("--shards", type=click.IntRange(1, MOST_SHARDS), default=DEFAULT_SHARDS, help="As for the workers.")
@click.option(
    "--replication", type=click.IntRange(min=1), help="Copies of each partition, if not the broker's default."
)
@json_option
@topic_options
@kafka_options
def command(
    kafka: KafkaSettings,
    topics: Topics,
    create: bool,
    grant: bool,
    script: bool,
    principal: str,
    shards: int,
    replication: int | None,
    as_json: bool,
) -> None:
    """Print or create the topics and ACLs that a worker needs.

    Only --create and --grant connect to Kafka.
    """
    plans, acls = topics.plan(shards), worker_acls(topics)
    principal = principal if ":" in principal else f"User:{principal}"
    if create or grant:
        from starsieve_agents.connections.admin import admin_client, ensure_topics, grant_acls

        with admin_client(kafka) as admin:
            if create:
                created = ensure_topics(admin, plans, replication)
                note(f"Created {', '.join(created)}." if created else "Every topic exists already.")
            if grant:
                grant_acls(admin, principal, acls)
                note(f"Granted {counted(len(acls), 'ACL')} to {principal}.")
    elif script:
        for attempts in _commands(kafka, plans, replication, principal, acls):
            click.echo(" || ".join(f'{shlex.join(arguments)} "$@"' for arguments in attempts))
    else:
        from starsieve_agents.cli.output.rows import show_rows

        topic_rows = ({"kind": "topic", **asdict(plan), "settings": plan.choices()[0]} for plan in plans)
        show_rows(topic_rows, ["name", "partitions", "settings"], "Topics", as_json)
        acl_rows = ({"kind": "acl", "principal": principal, **asdict(acl)} for acl in acls)
        show_rows(acl_rows, ["resource", "name", "pattern", "operations"], f"ACLs for {principal}", as_json)


def _commands(
    kafka: KafkaSettings, plans: list[TopicPlan], replication: int | None, principal: str, acls: list[Acl]
) -> Iterator[list[list[str]]]:
    """For each line, the commands to try until one succeeds."""
    server = ["--bootstrap-server", ",".join(kafka.addresses)]
    copies = ["--replication-factor", str(replication)] if replication else []
    for plan in plans:
        topic = ["--topic", plan.name, "--partitions", str(plan.partitions), *copies]
        create = ["kafka-topics.sh", *server, "--create", "--if-not-exists", *topic]
        yield [[*create, *(f"--config={key}={value}" for key, value in each.items())] for each in plan.choices()]
    for acl in acls:
        operations = [word for operation in acl.operations for word in ("--operation", operation)]
        resource = [f"--{acl.resource}", acl.name, "--resource-pattern-type", acl.pattern]
        yield [["kafka-acls.sh", *server, "--add", "--allow-principal", principal, *operations, *resource]]
