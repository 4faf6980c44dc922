"""`starsieve schema`."""

import click
import msgspec

from starsieve.messages import Decision, Document, Feedback, Profile
from starsieve.windows.messages import ClusterMessage

SHAPES = {
    "document": Document,
    "profile": Profile,
    "feedback": Feedback,
    "decision": Decision,
    "cluster": ClusterMessage,
}
DIALECT = "https://json-schema.org/draft/2020-12/schema"


@click.command("schema")
@click.argument("message", type=click.Choice(list(SHAPES)))
def command(message: str) -> None:
    """Print a message's JSON Schema."""
    schema = {"$schema": DIALECT, **msgspec.json.schema(SHAPES[message])}
    click.echo(msgspec.json.format(msgspec.json.encode(schema)))
