"""The options by which a command finds a running system."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from starsieve_agents.cli.options import DEFAULT_PORT
from starsieve_agents.cli.settings import strongest
from starsieve_agents.connections.kafka import KafkaSettings
from starsieve_agents.connections.options import Command, as_secret, optional_kafka_options, topic_options
from starsieve_agents.connections.secret import Secret
from starsieve_agents.connections.topics import Topics

if TYPE_CHECKING:
    from starsieve_agents.cli.client.protocol import Client

_url = click.option("--url", metavar="URL", default=f"http://127.0.0.1:{DEFAULT_PORT}", help="`serve` or any worker.")
_token = click.option("--token", callback=as_secret, help="That server's token. Best given as STARSIEVE_TOKEN.")


def api_option(command: Command) -> Command:
    """Hands the command an `api`: for what only HTTP can do."""

    @_url
    @_token
    @wraps(command)
    def with_api(*arguments: Any, url: str, token: Secret | None, **values: Any) -> Any:
        from starsieve_agents.cli.client.http import Api

        with closing(Api(url, token)) as api:
            return command(*arguments, api=api, **values)

    return with_api


def client_options(command: Command) -> Command:
    """Hands the command a `client`, over Kafka if --kafka is given and over HTTP otherwise."""

    @_url
    @_token
    @optional_kafka_options
    @topic_options
    @wraps(command)
    def with_client(
        *arguments: Any, url: str, token: Secret | None, kafka: KafkaSettings | None, topics: Topics, **values: Any
    ) -> Any:
        kafka = kafka if strongest("url", "kafka") == "kafka" else None
        with _over_kafka(kafka, topics) if kafka else _over_http(url, token) as client:
            return command(*arguments, client=client, **values)

    return with_client


@contextmanager
def _over_http(url: str, token: Secret | None) -> Iterator["Client"]:
    from starsieve_agents.cli.client.http import Api
    from starsieve_agents.cli.client.over_http import HttpClient

    with closing(Api(url, token)) as api:
        yield HttpClient(api)


@contextmanager
def _over_kafka(kafka: KafkaSettings, topics: Topics) -> Iterator["Client"]:
    from starsieve_agents.cli.client.over_kafka import KafkaClient
    from starsieve_agents.cli.client.records import Records
    from starsieve_agents.connections.admin import admin_client

    with admin_client(kafka) as admin, closing(Records(admin, kafka, topics)) as records:
        yield KafkaClient(records, topics)
