"""`starsieve send`: documents from files or feeds to a running system."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from starsieve_agents.cli.client.options import client_options
from starsieve_agents.cli.input_options import input_options
from starsieve_agents.cli.output.progress import counted, note

if TYPE_CHECKING:
    from starsieve_agents.cli.client.protocol import Client
    from starsieve_agents.sources.files.problems import Problems
    from starsieve_agents.sources.files.reader import Reader, Record


@click.command()
@input_options
@click.option("--feed", "feeds", metavar="URL", multiple=True, help="Poll this RSS, Atom or JSON feed. Repeatable.")
@click.option("--every", type=click.FloatRange(min=0.1), default=300, metavar="SECONDS", help="Time between polls.")
@click.option("--once", is_flag=True, help="Poll the feeds once, and end.")
@click.option(
    "--feed-state",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Remember in this file what the feeds gave, for later runs.",
)
@client_options
def command(
    reader: "Reader", client: "Client", feeds: tuple[str, ...], every: float, once: bool, feed_state: Path | None
) -> None:
    """Send documents from files, folders, standard input or feeds."""
    if reader.paths or not feeds:
        sent = 0
        try:
            for batch in reader.batches():
                sent += _send(client, batch, reader.problems)
        except BaseException:
            if sent:
                note(f"Stopped after {counted(sent, 'document')}. It is safe to send them again.")
            raise
        note(f"Sent {counted(sent, 'document')}.")
    if feeds:
        _poll(client, feeds, None if once else every, feed_state, reader.problems)


def _poll(
    client: "Client", feeds: Sequence[str], every: float | None, state: Path | None, problems: "Problems"
) -> None:
    from starsieve_agents.connections.errors import ServerError
    from starsieve_agents.sources.feeds.sending import LocalFeeds

    encoding = click.get_current_context().params["encoding"]
    with closing(LocalFeeds(problems, state, encoding)) as poller, suppress(KeyboardInterrupt):
        reached = False
        while True:
            try:
                sent = 0
                for url in feeds:
                    with poller.news(url) as records:
                        sent += _send(client, records, problems)
                note(f"Sent {counted(sent, 'new document')} from {counted(len(feeds), 'feed')}.")
                reached = reached or sent > 0
            except ServerError as error:
                if not reached:
                    raise
                note(f"{error}. The entries will be sent after the next poll.")
            if every is None:
                return
            time.sleep(every)


def _send(client: "Client", records: Sequence["Record"], problems: "Problems") -> int:
    import msgspec

    from starsieve_agents.cli.client.protocol import Outgoing

    refused = client.send_documents([Outgoing(one.page.id, msgspec.json.encode(one.fields)) for one in records])
    for index, cause in refused.items():
        problems.report(records[index].place, cause)
    return len(records) - len(refused)
