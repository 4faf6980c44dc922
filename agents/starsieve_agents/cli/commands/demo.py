"""`starsieve demo`."""

import sys
from pathlib import Path

import click

from starsieve.windows.rules import WindowRules
from starsieve_agents.cli.options import http_options
from starsieve_agents.http.api.settings import HttpSettings

WINDOWS = WindowRules(seconds=120, max_pages=40)  # small, so that the first clusters come within seconds


@click.command("demo")
@click.option("--pause", type=click.FloatRange(min=0), default=2.0, metavar="SECONDS", help="Between live stories.")
@click.option("--browser/--no-browser", default=True, help="Open the dashboard, when run in a terminal.")
@click.option("--live/--no-live", default=True, help="Go on with the dashboard after the tour in the terminal.")
@http_options
def command(pause: float, browser: bool, live: bool, http: HttpSettings) -> None:
    """Watch a sample stream being filtered. Nothing is kept."""
    import asyncio
    import tempfile
    import webbrowser
    from threading import Thread

    from starsieve_agents.cli.demo.digest import PREVIEW
    from starsieve_agents.cli.demo.stream import drip
    from starsieve_agents.cli.demo.tour import tour
    from starsieve_agents.cli.output.progress import warm_up_engine
    from starsieve_agents.embedded.backend import EmbeddedBackend
    from starsieve_agents.embedded.service import serve

    async def show(url: str) -> None:
        await tour(backend, own_libraries, url)
        if live:
            click.secho(f"\nThe stream goes on in the dashboard: {url}", bold=True)
            click.echo(f"The digest is at {url}{PREVIEW}\nCtrl-C stops the demo.")
            if browser and sys.stdout.isatty():
                Thread(target=webbrowser.open, args=[url], daemon=True).start()
            await drip(backend, pause)

    warm_up_engine()
    with tempfile.TemporaryDirectory(prefix="starsieve-demo-") as folder:
        backend = EmbeddedBackend(Path(folder))
        own_libraries = backend.libraries  # the sample must not be left in a folder that --libraries names
        asyncio.run(serve(backend, http, WINDOWS, show))
