"""`starsieve profile`: edit the profiles of a running system, and ask about them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from starsieve_agents.cli.client.options import api_option, client_options
from starsieve_agents.cli.input_options import ONE_FILE
from starsieve_agents.cli.output.options import json_option
from starsieve_agents.cli.output.progress import counted, note
from starsieve_agents.cli.profile_options import profile_options

if TYPE_CHECKING:
    from starsieve.messages import Profile
    from starsieve_agents.cli.client.http import Api
    from starsieve_agents.cli.client.protocol import Client

profile_argument = click.argument("profile_id", metavar="PROFILE")
limit_option = click.option("--limit", type=click.IntRange(1, 1000), default=20, help="How many to show.")


@click.group()
def command() -> None:
    """Create, edit, try out and delete profiles."""


@command.command()
@profile_options
@click.option(
    "--to", "address", metavar="URL", help="Send deliveries there: a webhook, or mailto://, slack:// and so on."
)
@click.option("--digest", metavar="HH:MM", help="With --to: one digest a day at this local time.")
@client_options
def put(client: "Client", profiles: list["Profile"], address: str | None, digest: str | None) -> None:
    """Create profiles, or replace their definitions and keep their feedback.

    Give files of profiles (JSON, TOML or YAML), or one id with --keywords or the like.
    """
    from starsieve_agents.cli.commands.destination import save_for_profile

    if digest and not address:
        raise click.UsageError("--digest goes with --to")
    for profile in profiles if address else ():  # first, so that a backfill is sent too
        save_for_profile(profile.id, address or "", digest)
    client.put_profiles(profiles)
    note(f"Saved {counted(len(profiles), 'profile')}.")


@command.command("list")
@json_option
@client_options
def list_profiles(client: "Client", as_json: bool) -> None:
    """List the profiles. Over HTTP, with their counts."""
    from starsieve_agents.cli.output.rows import show_rows

    profiles = client.profiles()
    counts = [name for name in ("deliveries", "relevant", "rejected") if profiles and name in profiles[0]]
    show_rows(profiles, ["id", "keywords", "query", *counts], as_json=as_json)


@command.command()
@profile_argument
@client_options
def show(client: "Client", profile_id: str) -> None:
    """Print a profile as JSON, which `put` takes back."""
    import json

    click.echo(json.dumps(client.profile(profile_id), indent=2, ensure_ascii=False).encode())


@command.command()
@click.argument("profile_ids", metavar="PROFILE...", nargs=-1, required=True)
@client_options
def delete(client: "Client", profile_ids: tuple[str, ...]) -> None:
    """Delete profiles, with all that they have learned."""
    unique = list(dict.fromkeys(profile_ids))
    client.delete_profiles(unique)
    note(f"Deleted {counted(len(unique), 'profile')}.")


@command.command()
@profile_options
@json_option
@api_option
def preview(api: "Api", profiles: list["Profile"], as_json: bool) -> None:
    """Show what profiles would have delivered from recent traffic, without saving them.

    Takes what `put` takes.
    """
    from starsieve_agents.cli.output.decisions import DecisionPrinter

    printer = DecisionPrinter(as_json)
    for profile in profiles:
        printer.show(api.json("POST", "/api/preview", json=profile)["items"])
    if not printer.count:
        note("Nothing in recent traffic would have been delivered.")


@command.command("why-not")
@profile_argument
@click.argument("doc_id", metavar="[DOCUMENT]", required=False)
@click.option("--document", type=ONE_FILE, help="A file with the document, in place of a recent one's id.")
@click.option("--text", help="The document's text, in place of a recent one's id.")
@json_option
@api_option
def why_not(
    api: "Api", profile_id: str, doc_id: str | None, document: Path | None, text: str | None, as_json: bool
) -> None:
    """Say which stage turns a document down."""
    from starsieve_agents.cli.input_options import read_one
    from starsieve_agents.cli.output.rows import show_rows

    if [doc_id, document, text].count(None) != 2:
        raise click.UsageError("give one of DOCUMENT, --document and --text")
    given = read_one(document).fields if document else None if text is None else {"text": text}
    verdict = _ask(api, "POST", profile_id, "why-not", json={"doc_id": doc_id, "document": given})
    show_rows([verdict], ["stage", "explanation", "score", "similarity", "theta"], as_json=as_json)


@command.command("near-misses")
@profile_argument
@limit_option
@json_option
@api_option
def near_misses(api: "Api", profile_id: str, limit: int, as_json: bool) -> None:
    """List documents that were nearly delivered."""
    _suggest(api, profile_id, "near-misses", limit, as_json)


@command.command()
@profile_argument
@limit_option
@json_option
@api_option
def questions(api: "Api", profile_id: str, limit: int, as_json: bool) -> None:
    """List the recent documents whose judgement would teach the most."""
    _suggest(api, profile_id, "questions", limit, as_json)


@command.command()
@profile_argument
@limit_option
@json_option
@api_option
def rank(api: "Api", profile_id: str, limit: int, as_json: bool) -> None:
    """List the best of the recent documents, delivered or not."""
    _suggest(api, profile_id, "rank", limit, as_json)


@command.command()
@profile_argument
@click.option("--limit", type=click.IntRange(1), default=10, help="How many questions to ask.")
@api_option
def teach(api: "Api", profile_id: str, limit: int) -> None:
    """Answer questions about recent documents. Ten answers teach a profile how broad its topic is."""
    from starsieve_agents.cli.teaching import ask_in_turn

    answers = ask_in_turn(
        lambda most: _ask(api, "GET", profile_id, "questions", params={"limit": most})["items"],
        lambda doc_id, relevant: api.json(
            "POST", "/api/feedback", json={"profile_id": profile_id, "doc_id": doc_id, "relevant": relevant}
        ),
        limit,
    )
    note(f"Saved {counted(answers, 'answer')}.")


def _suggest(api: "Api", profile_id: str, kind: str, limit: int, as_json: bool) -> None:
    from starsieve_agents.cli.output.rows import show_rows

    suggestions = _ask(api, "GET", profile_id, kind, params={"limit": limit})["items"]
    show_rows(suggestions, ["doc_id", "score", "title"], as_json=as_json)


def _ask(api: "Api", method: str, profile_id: str, question: str, **request: Any) -> Any:
    from starsieve_agents.cli.client.http import segment

    return api.json(method, f"/api/profiles/{segment(profile_id)}/{question}", **request)
