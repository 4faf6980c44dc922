"""`starsieve feedback`: judgements to a running system."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from starsieve_agents.cli.client.options import client_options
from starsieve_agents.cli.input_options import ONE_FILE

if TYPE_CHECKING:
    from starsieve_agents.cli.client.protocol import Client

USAGE = "give PROFILE DOCUMENT... with one of --relevant, --not-relevant and --undo; or --file alone"


@click.command()
@click.argument("profile_id", metavar="[PROFILE]", required=False)
@click.argument("doc_ids", metavar="[DOCUMENT]...", nargs=-1)
@click.option("--relevant", is_flag=True, help="These are wanted.")
@click.option("--not-relevant", is_flag=True, help="These are not.")
@click.option("--undo", is_flag=True, help="Take an earlier judgement back.")
@click.option("--star", is_flag=True, help="Judge each document's whole star.")
@click.option("--document", type=ONE_FILE, help="A file with the document, if it was missed or is no longer held.")
@click.option(
    "--file", "judgements_file", type=ONE_FILE, help="Send the feedback messages in this JSON or JSON Lines file."
)
@client_options
def command(
    client: "Client",
    profile_id: str | None,
    doc_ids: tuple[str, ...],
    relevant: bool,
    not_relevant: bool,
    undo: bool,
    star: bool,
    document: Path | None,
    judgements_file: Path | None,
) -> None:
    """Tell a profile that documents are relevant, or not."""
    from starsieve.messages import Feedback, parse
    from starsieve_agents.cli.input_options import read_one
    from starsieve_agents.cli.output.progress import counted, note
    from starsieve_agents.sources.files.judgements import read_judgements

    verdicts = [verdict for verdict, given in ((True, relevant), (False, not_relevant), (None, undo)) if given]
    if judgements_file and not (profile_id or verdicts or star or document):
        judgements = read_judgements(judgements_file)
    elif profile_id and (doc_ids or document) and len(verdicts) == 1 and not judgements_file:
        if document and len(doc_ids) > 1:
            raise click.UsageError("--document goes with one id, or none")
        record = read_one(document) if document else None
        common = {
            "profile_id": profile_id,
            "relevant": verdicts[0],
            "scope": "star" if star else "document",
            "document": record and record.fields,
        }
        judgements = [parse(common | {"doc_id": doc_id}, Feedback) for doc_id in doc_ids or [record and record.page.id]]
    else:
        raise click.UsageError(USAGE)
    waiting = client.send_feedback(judgements)
    note(f"Sent {counted(len(judgements), 'judgement')}.")
    if waiting:
        note(
            f"Not held, so waiting for the document: {', '.join(map(str, waiting[:10]))}. "
            "If it does not come, the judgement becomes a dead letter; --document supplies it."
        )
