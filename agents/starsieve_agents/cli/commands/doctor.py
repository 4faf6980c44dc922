"""`starsieve doctor`: is everything as a worker needs it?"""

import click

from starsieve_agents.cli.output.options import json_option
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.options import kafka_options, redis_options, topic_options
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.connections.topics import Topics


@click.command()
@click.option("--shards", type=click.IntRange(min=1), help="Also check that the deployment has this many.")
@json_option
@kafka_options
@redis_options
@topic_options
def command(kafka: KafkaSettings, redis: RedisSettings, topics: Topics, shards: int | None, as_json: bool) -> None:
    """Check Kafka, topics, Redis and versions, and say how to mend each.

    Give it a worker's options. It changes nothing.
    """
    from starsieve_agents.cli.doctor.kafka import check_kafka
    from starsieve_agents.cli.doctor.redis import check_redis
    from starsieve_agents.cli.doctor.versions import check_versions
    from starsieve_agents.cli.output.progress import counted, working
    from starsieve_agents.cli.output.rows import show_rows

    with working("Checking"):
        findings = [*check_versions(), *check_kafka(kafka, topics, shards), *check_redis(redis)]
    show_rows(findings, ["status", "check", "found", "mend"], as_json=as_json)
    if failed := sum(finding.status == "fail" for finding in findings):
        raise click.ClickException(f"{counted(failed, 'check')} failed")
