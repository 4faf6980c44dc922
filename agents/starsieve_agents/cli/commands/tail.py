"""`starsieve tail`: the decisions of a running system."""

from contextlib import suppress
from typing import TYPE_CHECKING

import click

from starsieve_agents.cli.client.options import client_options
from starsieve_agents.cli.output.options import json_option

if TYPE_CHECKING:
    from starsieve_agents.cli.client.protocol import Client


@click.command()
@click.option("--profile", "profile_id", metavar="ID", help="Only this profile's decisions.")
@click.option("--from-start", is_flag=True, help="Begin with the earlier decisions that are still held.")
@click.option("--no-follow", is_flag=True, help="Print the earlier decisions, and end.")
@click.option("--count", type=click.IntRange(min=1), help="End after this many.")
@json_option
@client_options
def command(
    client: "Client", profile_id: str | None, from_start: bool, no_follow: bool, count: int | None, as_json: bool
) -> None:
    """Print decisions as they are made."""
    from starsieve_agents.cli.output.decisions import DecisionPrinter
    from starsieve_agents.cli.output.progress import note

    printer = DecisionPrinter(as_json)
    with suppress(KeyboardInterrupt):
        for number, batch in enumerate(client.decisions(profile_id, from_start or no_follow, not no_follow)):
            if number == 0 and not (from_start or no_follow):
                note("Waiting for new decisions; --from-start shows the earlier ones too.")
            printer.show(batch[: count and count - printer.count])
            if printer.count == count:
                return
