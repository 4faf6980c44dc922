"""`starsieve results`: the past deliveries of a running system, searched, exported or as a feed."""

import sys
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from starsieve_agents.cli.client.options import api_option
from starsieve_agents.cli.output.options import json_option
from starsieve_agents.cli.output.progress import note

if TYPE_CHECKING:
    from collections.abc import Iterator

    from starsieve_agents.cli.client.http import Api

PAGE = 200


@click.group()
def command() -> None:
    """Search and export past deliveries, and give them a feed."""


@command.command()
@click.argument("query", default="")
@click.option("--profile", "profiles", metavar="ID", multiple=True, help="Repeatable. By default, every profile.")
@click.option("--since", metavar="TIME", help="The documents' earliest day or time, such as 2024-03-01.")
@click.option("--until", metavar="TIME", help="Their latest.")
@click.option("--count", type=click.IntRange(min=1), help="End after this many. It does not apply to --csv.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV for a spreadsheet.")
@json_option
@api_option
def search(
    api: "Api",
    query: str,
    profiles: tuple[str, ...],
    count: int | None,
    as_csv: bool,
    as_json: bool,
    **span: str | None,
) -> None:
    """Print the past decisions whose documents match a query, newest first."""
    from starsieve_agents.cli.output.decisions import DecisionPrinter

    params = {"q": query, "profile": profiles} | {name: value for name, value in span.items() if value}
    if as_csv:
        with api.stream("GET", "/api/decisions", params=params | {"format": "csv"}) as response:
            sys.stdout.buffer.writelines(response.iter_bytes())
        return
    found, printer = (
        islice(_newest_first(api, params | {"limit": min(count or PAGE, PAGE)}), count),
        DecisionPrinter(as_json),
    )
    while page := list(islice(found, PAGE)):
        printer.show(page)
    if not printer.count:
        note("No decision in the history matches.")


@command.command()
@click.argument("profile")
@click.option("--revoke", is_flag=True, help="Revoke the profile's feed addresses instead.")
@api_option
def feed(api: "Api", profile: str, revoke: bool) -> None:
    """Print the address of a profile's Atom feed. Whoever has it can read the deliveries."""
    addresses = api.json("GET", "/api/feeds", params={"profile": profile})["items"]
    if revoke:
        for address in addresses:
            api.json("DELETE", f"/api/feeds/{address['id']}")
        note("Revoked." if addresses else "It had no feed address.")
    else:
        click.echo((addresses[0] if addresses else api.json("POST", "/api/feeds", json={"profile": profile}))["url"])


def _newest_first(api: "Api", params: dict[str, Any]) -> "Iterator[Any]":
    before = ""
    while before is not None:
        page = api.json("GET", "/api/decisions", params=params | {"before": before})
        yield from page["items"]
        before = page["next"]
