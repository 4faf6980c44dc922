"""`make stack`: runs Kafka and Redis until interrupted."""

import signal
import sys
import time
from pathlib import Path

import click

from starsieve_agents.stack.kafka import LocalKafka
from starsieve_agents.stack.programs import StackError
from starsieve_agents.stack.redis import LocalRedis

PORT = click.IntRange(0, 65535)


@click.command()
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), default=".stack", show_default=True)
@click.option("--kafka-port", type=PORT, default=9092, show_default=True, help="0 picks a free port.")
@click.option("--redis-port", type=PORT, default=6379, show_default=True, help="0 picks a free port.")
def stack(data: Path, kafka_port: int, redis_port: int) -> None:
    """Run Apache Kafka and Redis on loopback until Ctrl-C. Their data stays in the --data folder."""
    if sys.platform == "win32":
        raise click.ClickException("the local stack needs Linux or macOS: on Windows, use WSL or Docker Compose")
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        with LocalRedis(data / "redis", redis_port) as redis, LocalKafka(data / "kafka", kafka_port) as kafka:
            click.echo("Kafka and Redis are up; Ctrl-C stops them. In another terminal, run:")
            click.echo(f"  starsieve worker --kafka {kafka.address} --redis {redis.url}")
            while kafka.running and redis.running:
                time.sleep(0.5)
            ended = redis if kafka.running else kafka
            raise StackError(f"{ended.name} has ended: see {ended.log}")
    except KeyboardInterrupt:
        click.echo("Stopped.")
    except StackError as error:
        hint = " (choose another with --kafka-port or --redis-port)" if "is in use" in str(error) else ""
        raise click.ClickException(f"{error}{hint}") from None


if __name__ == "__main__":
    stack()
