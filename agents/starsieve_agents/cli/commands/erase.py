"""`starsieve erase`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from starsieve_agents.cli.client.options import api_option
from starsieve_agents.cli.data_folder import data_option, on_folder
from starsieve_agents.cli.output.progress import counted, note
from starsieve_agents.cli.settings import strongest

if TYPE_CHECKING:
    from starsieve_agents.cli.client.http import Api


@click.command("erase")
@click.argument("doc_ids", metavar="DOC_ID...", nargs=-1, required=True)
@api_option
@data_option
def command(doc_ids: tuple[str, ...], api: "Api", data: Path | None) -> None:
    """Erase documents from the state, and so from later exports.

    Copies in Kafka's topics last until their retention ends.
    """
    from starsieve_agents.cli.client.http import segment
    from starsieve_agents.pipeline.journal import erasure

    events = [erasure(doc_id) for doc_id in doc_ids]
    if data and strongest("url", "data") == "data":
        on_folder(data, lambda backend: backend.submit(events))
    else:
        for doc_id in doc_ids:
            api.json("DELETE", f"/api/documents/{segment(doc_id)}")
    note(f"Erased whatever was held of {counted(len(doc_ids), 'document')}")
