"""`starsieve serve`."""

from pathlib import Path

import click

from starsieve.windows.rules import WindowRules
from starsieve_agents.cli.options import FOLDER, feedback_wait_option, http_options, map_option
from starsieve_agents.connections.options import registry_options
from starsieve_agents.connections.schema_registry import RegistrySettings
from starsieve_agents.http.api.settings import HttpSettings
from starsieve_agents.monitoring.logs import log_options
from starsieve_agents.pipeline.clusterer.options import window_options


@click.command("serve")
@click.option("--data", type=FOLDER, default="starsieve-data", help="Folder that holds all state.")
@click.option(
    "--history-mb", type=click.IntRange(min=1), default=512, help="Disk for past decisions; the oldest go first."
)
@http_options
@map_option
@registry_options
@feedback_wait_option
@window_options
@log_options
def command(
    data: Path,
    history_mb: int,
    http: HttpSettings,
    mapping: tuple[str, ...],
    registry: RegistrySettings | None,
    feedback_wait: float,
    windows: WindowRules | None,
) -> None:
    """Run the filter, its API and the dashboard, with no servers."""
    import asyncio

    from starsieve_agents.embedded.backend import EmbeddedBackend
    from starsieve_agents.embedded.service import serve
    from starsieve_agents.pipeline.decoding import Decoder
    from starsieve_agents.pipeline.ingest import Ingest
    from starsieve_agents.pipeline.mapping import FieldMapping

    backend = EmbeddedBackend(data, Ingest(FieldMapping(mapping), feedback_wait, Decoder(registry)), history_mb * 2**20)
    asyncio.run(serve(backend, http, windows))
