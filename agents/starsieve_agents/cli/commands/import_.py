"""`starsieve import`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from starsieve_agents.cli.client.options import api_option
from starsieve_agents.cli.data_folder import data_option, on_folder
from starsieve_agents.cli.output.progress import counted, note, working
from starsieve_agents.cli.settings import strongest

if TYPE_CHECKING:
    from starsieve_agents.cli.client.http import Api


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@api_option
@data_option
def command(file: Path, api: "Api", data: Path | None) -> None:
    """Load the profiles of an export, replacing any of the same id."""
    with file.open("rb") as export, working("Importing"):
        if data and strongest("url", "data") == "data":
            from starsieve_agents.pipeline.exports import import_profiles

            count = on_folder(data, lambda backend: import_profiles(backend, export), create=True)
        else:
            count = api.json("POST", "/api/import", content=export, timeout=None)["accepted"]
    note(f"Imported {counted(count, 'profile')}")
