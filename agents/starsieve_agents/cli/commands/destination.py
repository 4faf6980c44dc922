"""`starsieve destination`: where a running system sends its deliveries."""

import re
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING, Any
from zlib import crc32

import click

from starsieve_agents.cli.client.options import api_option
from starsieve_agents.cli.output.options import json_option
from starsieve_agents.cli.output.progress import counted, note
from starsieve_agents.cli.settings import strongest
from starsieve_agents.cli.sharing import owner_option, share_option

if TYPE_CHECKING:
    from starsieve_agents.cli.client.http import Api

DESTINATIONS = "/api/destinations"
DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")

_id = click.argument("destination_id", metavar="ID")


@click.group()
def command() -> None:
    """Send deliveries to webhooks, chat and e-mail."""


@command.command()
@_id
@click.argument("address", metavar="URL")
@click.option("--profile", "profiles", metavar="ID", multiple=True, help="Repeatable. By default, every profile.")
@click.option("--digest", metavar="HH:MM", help="Send one digest at this time of day, instead of messages at once.")
@click.option(
    "--zone", metavar="NAME", help="The digest's time zone, such as Europe/Berlin. By default, this machine's."
)
@click.option("--day", "days", type=click.Choice(DAYS), multiple=True, help="Send it only on these days. Repeatable.")
@click.option("--best", type=int, default=10, help="Stories in one message to a person; the rest are counted.")
@click.option("--secret", help="Signs a webhook. Best given as STARSIEVE_SECRET. By default, one is made and printed.")
@click.option("--link-base", metavar="URL", help="The server's address for links in messages, if it is not --url.")
@owner_option
@share_option
@api_option
def add(
    api: "Api",
    destination_id: str,
    address: str,
    profiles: tuple[str, ...],
    digest: str | None,
    zone: str | None,
    days: tuple[str, ...],
    **fields: Any,
) -> None:
    """Add a destination, or change one. An http(s) URL is a webhook; others are Apprise's, such as slack://."""
    if (zone or days) and not digest:
        raise click.UsageError("--zone and --day are for a digest: give --digest too")
    _save(api, destination_id, address, profiles, digest, zone, days, **fields)


def save_for_profile(profile_id: str, address: str, digest: str | None) -> None:
    """For `profile put --to`, whose options name the server."""
    from starsieve_agents.cli.client.http import Api

    if strongest("url", "kafka") == "kafka":
        raise click.UsageError("--to needs the HTTP API: give a worker's --url in place of --kafka")
    name = re.sub(r"[^\w.-]", "", profile_id)[:60]
    suffix = "" if name == profile_id else f"-{crc32(profile_id.encode()):08x}"
    given = click.get_current_context().params
    with closing(Api(given["url"], given["token"])) as api:
        _save(api, f"profile-{name}{suffix}", address, (profile_id,), digest)


def _save(
    api: "Api",
    destination_id: str,
    address: str,
    profiles: tuple[str, ...],
    digest: str | None,
    zone: str | None = None,
    days: tuple[str, ...] = (),
    **fields: Any,
) -> None:
    from tzlocal import get_localzone_name

    schedule = digest and {"at": digest, "zone": zone or get_localzone_name() or "UTC", "days": days}
    body = {"url": address, "profiles": profiles or None, "digest": schedule, **fields}
    saved = api.json("PUT", _path(destination_id), json=body)
    when = f"as a digest at {digest}, {schedule['zone']} time" if schedule else "at once"
    note(f"Deliveries of {', '.join(profiles) or 'every profile'} go to {saved['url']}, {when}.")
    if "secret" in saved:
        note("The webhook is signed with this secret, which is not shown again:")
        click.echo(saved["secret"])


@command.command("list")
@json_option
@api_option
def list_destinations(api: "Api", as_json: bool) -> None:
    """List the destinations, each with its last success, its count of messages and its error."""
    from starsieve_agents.cli.output.moments import with_local_times
    from starsieve_agents.cli.output.rows import show_rows

    destinations = list(chain.from_iterable(api.items(DESTINATIONS)))
    times = ["last_success", "next_digest"]
    columns = ["id", "url", "profiles", "messages", *times, "error"]
    show_rows(with_local_times(destinations, times, as_json), columns, as_json=as_json)


@command.command()
@_id
@api_option
def test(api: "Api", destination_id: str) -> None:
    """Send a test message, and say whether it was taken."""
    api.json("POST", f"{_path(destination_id)}/test")
    note("The receiver took the test message.")


@command.command()
@_id
@api_option
def send(api: "Api", destination_id: str) -> None:
    """Send what waits now: ahead of the digest's hour, or of the next attempt."""
    api.json("POST", f"{_path(destination_id)}/send")


@command.command("revoke-links")
@_id
@api_option
def revoke_links(api: "Api", destination_id: str) -> None:
    """Revoke the judging links in every message sent so far."""
    api.json("DELETE", f"{_path(destination_id)}/links")


@command.command()
@click.argument("destination_ids", metavar="ID...", nargs=-1, required=True)
@api_option
def delete(api: "Api", destination_ids: tuple[str, ...]) -> None:
    """Delete destinations. What waits for them is not sent."""
    for method in ("GET", "DELETE"):  # one unknown id deletes none
        for destination_id in dict.fromkeys(destination_ids):
            api.json(method, _path(destination_id))
    note(f"Deleted {counted(len(set(destination_ids)), 'destination')}.")


def _path(destination_id: str) -> str:
    from starsieve_agents.cli.client.http import segment

    return f"{DESTINATIONS}/{segment(destination_id)}"
