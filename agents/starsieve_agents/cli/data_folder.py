"""Lets a command work on the data folder of a stopped `serve`, in place of a running system."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from starsieve.errors import InvalidInput
from starsieve_agents.cli.options import FOLDER

if TYPE_CHECKING:
    from starsieve_agents.pipeline.backend import Backend

Result = TypeVar("Result")

data_option = click.option("--data", type=FOLDER, help="The data folder of a stopped `serve`, in place of --url.")


def on_folder(folder: Path, work: Callable[["Backend"], Awaitable[Result]], *, create: bool = False) -> Result:
    import asyncio

    from starsieve_agents.cli.output.progress import warm_up_engine
    from starsieve_agents.embedded.backend import EmbeddedBackend
    from starsieve_agents.embedded.store import FILE

    async def run() -> Result:
        backend = EmbeddedBackend(folder)
        try:
            warm_up_engine()
            return await work(backend)
        finally:
            await backend.close()

    if not (create or (folder / FILE).exists()):
        raise InvalidInput(f"{folder} is not the data folder of `starsieve serve`")
    return asyncio.run(run())
