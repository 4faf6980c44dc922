"""Options that several commands share."""

import click

DEFAULT_PORT = 8600

host_option = click.option("--host", default="127.0.0.1", help="Address to listen on. Any but loopback needs --token.")
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, help="HTTP port; 0 picks one."
)
token_option = click.option("--token", help="The secret that HTTP requests must carry.")
map_option = click.option(
    "--map",
    "mapping",
    metavar="FIELD=PATH",
    multiple=True,
    help="Where a document's field lies in your records, such as text=body.content or id=@key. Repeatable.",
)
feedback_wait_option = click.option(
    "--feedback-wait",
    type=click.FloatRange(min=0),
    default=60.0,
    metavar="SECONDS",
    help="How long feedback waits for its document before it becomes a dead letter.",
)
