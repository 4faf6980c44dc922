"""`starsieve dead-letters`: the records that were refused."""

import sys
from typing import TYPE_CHECKING

import click

from starsieve_agents.cli.client.options import client_options
from starsieve_agents.cli.output.options import json_option
from starsieve_agents.cli.output.progress import counted, note

if TYPE_CHECKING:
    from starsieve_agents.cli.client.protocol import Client


@click.group()
def command() -> None:
    """List and replay the records that were refused."""


@command.command("list")
@json_option
@client_options
def list_letters(client: "Client", as_json: bool) -> None:
    """List the dead letters with their causes, oldest first."""
    from starsieve_agents.cli.output.rows import show_rows, wants_table

    letters = list(client.dead_letters())
    if wants_table(as_json):
        for letter in letters:
            letter["source"] = letter["source"] and "{topic}/{partition}@{offset}".format(**letter["source"])
    show_rows(letters, ["id", "kind", "source", "cause"], as_json=as_json)


@command.command()
@click.argument("letter_id", metavar="ID")
@client_options
def show(client: "Client", letter_id: str) -> None:
    """Print a dead letter's original bytes, to mend and send again."""
    from starsieve_agents.cli.output.terminal import printable

    original = client.dead_letter(letter_id)
    if sys.stdout.isatty():
        click.echo(printable(original.decode(errors="backslashreplace")))
    else:
        click.echo(original, nl=False)


@command.command()
@click.argument("letter_ids", metavar="[ID]...", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Replay every dead letter.")
@client_options
def replay(client: "Client", letter_ids: tuple[str, ...], every: bool) -> None:
    """Take records in again, once their cause is mended."""
    if every == bool(letter_ids):
        raise click.UsageError("give ids, or --all")
    wanted = list(dict.fromkeys(letter_ids or (letter["id"] for letter in client.dead_letters())))
    refused = client.replay(wanted)
    for letter_id, cause in refused.items():
        note(f"{letter_id}: {cause}")
    note(f"Replayed {counted(len(wanted) - len(refused), 'record')}.")
    if refused:
        raise click.ClickException(f"{counted(len(refused), 'record')} could not be replayed")
