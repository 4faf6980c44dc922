"""`starsieve key`: who may use a running system."""

from typing import TYPE_CHECKING

import click

from starsieve_agents.cli.client.options import api_option
from starsieve_agents.cli.output.options import json_option
from starsieve_agents.cli.output.progress import note
from starsieve_agents.http.access.roles import ROLES

if TYPE_CHECKING:
    from starsieve_agents.cli.client.http import Api

KEYS = "/api/keys"


@click.group()
def command() -> None:
    """Make, list and revoke keys. It takes an admin's key, given as --token."""


@command.command()
@click.argument("name")
@click.option("--role", type=click.Choice(ROLES), required=True, help="What the key may do.")
@api_option
def add(api: "Api", name: str, role: str) -> None:
    """Make a key, and print it. The server keeps only its hash."""
    made = api.json("POST", KEYS, json={"name": name, "role": role})
    note(f"The key of {name}, as {role}. It is not shown again:")
    click.echo(made["key"])
    if "note" in made:
        note(made["note"])


@command.command("list")
@json_option
@api_option
def list_keys(api: "Api", as_json: bool) -> None:
    """List the keys, and the people who have used single sign-on."""
    from starsieve_agents.cli.output.moments import with_local_times
    from starsieve_agents.cli.output.rows import show_rows

    rows = with_local_times(api.json("GET", KEYS)["items"], ["added"], as_json)
    show_rows(rows, ["name", "role", "kind", "added"], as_json=as_json)


@command.command()
@click.argument("name")
@api_option
def revoke(api: "Api", name: str) -> None:
    """Revoke a key at once, on every worker, with its sessions and streams. What it owns stays."""
    from starsieve_agents.cli.client.http import segment

    api.json("DELETE", f"{KEYS}/{segment(name)}")
    note(f"Revoked {name}.")
