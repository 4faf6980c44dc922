"""`starsieve reshard`."""

import click

from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.options import kafka_options, redis_options, topic_options
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.connections.topics import Topics
from starsieve_agents.monitoring.logs import log_options
from starsieve_agents.worker.settings import MOST_SHARDS, WorkerSettings, require_unix


@click.command("reshard")
@click.argument("count", type=click.IntRange(1, MOST_SHARDS))
@kafka_options
@redis_options
@topic_options
@log_options
def command(count: int, kafka: KafkaSettings, redis: RedisSettings, topics: Topics) -> None:
    """Change the number of shards to COUNT, with the workers stopped."""
    require_unix()
    import asyncio

    from starsieve_agents.connections.admin import admin_client
    from starsieve_agents.worker.shards.reshard import reshard
    from starsieve_agents.worker.topics.clients import quieten

    quieten()
    with admin_client(kafka) as admin:
        before = asyncio.run(reshard(WorkerSettings(kafka, redis, topics, count), admin))
    click.echo(f"The deployment had {before} shards and now has {count}. Start the workers with --shards {count}.")
