"""Command-line options for Kafka, Redis and topic names. Each decorator hands its command one settings object."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from starsieve_agents.connections.kafka import MECHANISMS, KafkaSettings
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.connections.schema_registry import RegistrySettings
from starsieve_agents.connections.secret import Secret
from starsieve_agents.connections.topics import DEFAULT_PREFIX, Topics

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def as_secret(_context: click.Context, _option: click.Parameter, value: str | None) -> Secret | None:
    """A click callback."""
    return Secret(value) if value else None


def bundle(name: str, build: Callable[..., object], **options: click.Option) -> Decorator:
    """Add the options to a command, which gets `name=build(...)`. Each keyword names an argument of `build`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def bundled(*arguments: Any, **values: Any) -> Any:
            given = {argument: values.pop(str(option.name)) for argument, option in options.items()}
            return command(*arguments, **values, **{name: build(**given)})

        bundled.__dict__["__click_params__"] = [*getattr(command, "__click_params__", []), *reversed(options.values())]
        return bundled

    return decorate


def option(*names: str, **settings: Any) -> click.Option:
    """An option for `bundle`."""
    return click.Option(names, **settings)


def _kafka_options(default: str | None, summary: str) -> Decorator:
    return bundle(
        "kafka",
        lambda servers, **security: KafkaSettings(servers, **security) if servers else None,
        servers=option("--kafka", metavar="HOST:PORT", default=default, show_default=True, help=summary),
        tls=option("--kafka-tls", is_flag=True, help="Use TLS, trusting the system's authorities."),
        ca=option("--kafka-ca", type=FILE, help="Use TLS, trusting this authority (PEM)."),
        cert=option("--kafka-cert", type=FILE, help="Client certificate for mutual TLS (PEM)."),
        key=option("--kafka-key", type=FILE, help="Its private key, if not in the same file."),
        key_password=option("--kafka-key-password", callback=as_secret, help="That key's password."),
        mechanism=option(
            "--kafka-mechanism",
            type=click.Choice(MECHANISMS, case_sensitive=False),
            default="PLAIN",
            show_default=True,
            help="SASL mechanism.",
        ),
        username=option("--kafka-username", help="Sign in with SASL as this user."),
        password=option("--kafka-password", callback=as_secret, help="Best given as STARSIEVE_KAFKA_PASSWORD."),
        token_url=option("--kafka-token-url", metavar="URL", help="Sign in by OAuth, with tokens from this endpoint."),
        token_ca=option("--kafka-token-ca", type=FILE, help="That endpoint's authority (PEM)."),
        scope=option("--kafka-scope", help="The OAuth scope to ask for."),
        token_file=option("--kafka-token-file", type=FILE, help="Sign in by OAuth, with the token in this file."),
        extensions=option("--kafka-extension", metavar="NAME=VALUE", multiple=True, help="Sent with it. Repeatable."),
    )


def _topics(prefix: str, documents: tuple[str, ...], **overrides: str | None) -> Topics:
    return Topics.named(prefix, [name.strip() for names in documents for name in names.split(",")], **overrides)


def _topic_option(role: str) -> click.Option:
    return option(f"--{role}-topic", metavar="NAME", help=f"In place of PREFIX.{role}.")


kafka_options = _kafka_options("localhost:9092", "Kafka brokers, several with commas.")
optional_kafka_options = _kafka_options(None, "Talk to these Kafka brokers instead of HTTP.")

redis_options = bundle(
    "redis",
    RedisSettings,
    url=option(
        "--redis", metavar="URL", default="redis://localhost:6379", show_default=True, help="rediss:// for TLS."
    ),
    password=option("--redis-password", callback=as_secret, help="Best given as STARSIEVE_REDIS_PASSWORD."),
    ca=option("--redis-ca", type=FILE, help="Use TLS, trusting this authority (PEM)."),
    cert=option("--redis-cert", type=FILE, help="Client certificate for mutual TLS (PEM)."),
    key=option("--redis-key", type=FILE, help="Its private key, if not in the same file."),
    sentinels=option(
        "--redis-sentinels", metavar="HOST:PORT", help="Several with commas. Then --redis is redis://PRIMARY-NAME."
    ),
    sentinel_password=option("--redis-sentinel-password", callback=as_secret, help="If the sentinels ask for one."),
)

registry_options = bundle(
    "registry",
    lambda url, **security: RegistrySettings(url, **security) if url else None,
    url=option("--schema-registry", metavar="URL", help="Read Avro, Protobuf and JSON Schema records with its help."),
    username=option("--schema-registry-username", help="Sign in to it as this user."),
    password=option("--schema-registry-password", callback=as_secret, help="Best given in the environment."),
    ca=option("--schema-registry-ca", type=FILE, help="Trust this authority (PEM)."),
)

topic_options = bundle(
    "topics",
    _topics,
    prefix=option("--prefix", default=DEFAULT_PREFIX, show_default=True, help="Names topics, groups and Redis keys."),
    documents=option(
        "--documents-topic", metavar="NAME", multiple=True, help="In place of PREFIX.documents; repeatable."
    ),
    profiles=_topic_option("profiles"),
    feedback=_topic_option("feedback"),
    decisions=_topic_option("decisions"),
    clusters=_topic_option("clusters"),
    dead_letters=_topic_option("dead-letters"),
    journal=_topic_option("journal"),
    history=_topic_option("history"),
    shards=_topic_option("shards"),
)
