"""`starsieve worker`."""

import click

from starsieve.windows.rules import WindowRules
from starsieve_agents.cli.options import feedback_wait_option, http_options, map_option
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.options import (
    Decorator,
    kafka_options,
    redis_options,
    registry_options,
    topic_options,
)
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.connections.schema_registry import RegistrySettings
from starsieve_agents.connections.topics import DEFAULT_SHARDS, Topics
from starsieve_agents.http.api.settings import HttpSettings
from starsieve_agents.monitoring.logs import log_options
from starsieve_agents.pipeline.clusterer.options import window_options
from starsieve_agents.worker.settings import MOST_SHARDS, Start, WorkerSettings, require_unix


def _start(_context: click.Context, _option: click.Parameter, text: str) -> Start:
    word = text.strip().lower()
    if word == "earliest":
        return "earliest"
    if word == "latest":
        return "latest"
    from starsieve.text.pages import epoch_seconds

    try:
        return epoch_seconds(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not earliest, latest, an ISO 8601 time or epoch seconds") from None


def _seconds_option(name: str, default: float, least: float, summary: str) -> Decorator:
    return click.option(name, type=click.FloatRange(least, 3600), default=default, metavar="SECONDS", help=summary)


@click.command("worker")
@kafka_options
@redis_options
@topic_options
@click.option(
    "--shards",
    type=click.IntRange(1, MOST_SHARDS),
    default=DEFAULT_SHARDS,
    help="The most workers that share profiles.",
)
@click.option(
    "--from",
    "start",
    default="earliest",
    metavar="WHEN",
    callback=_start,
    help="Where an input topic is first read from: earliest, latest or a time.",
)
@map_option
@registry_options
@feedback_wait_option
@http_options
@window_options
@_seconds_option("--session-timeout", WorkerSettings.session_seconds, 1, "A silent worker loses its shards after this.")
@_seconds_option("--snapshot-interval", WorkerSettings.snapshot_seconds, 0.1, "Between snapshots to Redis.")
@_seconds_option("--stall-timeout", WorkerSettings.stall_seconds, 5, "A worker without progress exits after this.")
@log_options
def command(
    kafka: KafkaSettings,
    redis: RedisSettings,
    topics: Topics,
    shards: int,
    start: Start,
    mapping: tuple[str, ...],
    registry: RegistrySettings | None,
    feedback_wait: float,
    http: HttpSettings,
    windows: WindowRules | None,
    session_timeout: float,
    snapshot_interval: float,
    stall_timeout: float,
) -> None:
    """Run one Faust worker on Kafka and Redis. Start more to scale."""
    require_unix()
    from starsieve_agents.pipeline.decoding import Decoder
    from starsieve_agents.pipeline.ingest import Ingest
    from starsieve_agents.pipeline.mapping import FieldMapping
    from starsieve_agents.worker.service import run_worker

    settings = WorkerSettings(kafka, redis, topics, shards, start, session_timeout, snapshot_interval, stall_timeout)
    run_worker(settings, Ingest(FieldMapping(mapping), feedback_wait, Decoder(registry)), http, windows)
