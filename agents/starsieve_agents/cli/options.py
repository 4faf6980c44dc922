"""Options that several commands share."""

from pathlib import Path
from typing import Any

import click

from starsieve_agents.connections.options import as_secret, bundle, option
from starsieve_agents.http.api.settings import HttpSettings
from starsieve_agents.http.dashboard.settings import DashboardSettings

DEFAULT_PORT = 8600
FOLDER = click.Path(file_okay=False, path_type=Path)


def _http_settings(libraries: Path | None, allow_private_fetch: bool, searxng: str | None, **own: Any) -> HttpSettings:
    return HttpSettings(**own, dashboard=DashboardSettings(libraries, allow_private_fetch, searxng))


http_options = bundle(
    "http",
    _http_settings,
    host=option("--host", default="127.0.0.1", help="Address to listen on. Any but loopback needs --token."),
    port=option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, help="HTTP port; 0 picks a free one."),
    token=option("--token", callback=as_secret, help="HTTP requests must carry it. Best given as STARSIEVE_TOKEN."),
    allowed_hosts=option(
        "--allow-host", metavar="NAME", multiple=True, help="A name by which a proxy of yours serves this. Repeatable."
    ),
    libraries=option("--libraries", type=FOLDER, help="Folder for the organiser's saved libraries."),
    allow_private_fetch=option(
        "--allow-private-fetch",
        is_flag=True,
        help="Let sources, destinations and the organiser reach private addresses.",
    ),
    searxng=option("--searxng", metavar="URL", help="SearXNG endpoint for the organiser's web search."),
)
map_option = click.option(
    "--map",
    "mapping",
    metavar="FIELD=PATH",
    multiple=True,
    help="Where a document's field lies in your records, such as text=body.content or id=@key. Repeatable.",
)
feedback_wait_option = click.option(
    "--feedback-wait",
    type=click.FloatRange(min=0),
    default=60.0,
    metavar="SECONDS",
    help="How long feedback waits for its document before it becomes a dead letter.",
)
