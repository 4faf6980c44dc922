"""`starsieve export`."""

from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from starsieve_agents.cli.client.options import api_option
from starsieve_agents.cli.data_folder import data_option, on_folder
from starsieve_agents.cli.output.progress import counted, note, working
from starsieve_agents.cli.settings import strongest
from starsieve_agents.connections.options import redis_options
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.connections.topics import DEFAULT_PREFIX

if TYPE_CHECKING:
    from starsieve_agents.cli.client.http import Api
    from starsieve_agents.pipeline.backend import Backend


@click.command("export")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--only", metavar="PROFILE", multiple=True, help="Export just this profile. Repeatable.")
@api_option
@data_option
@redis_options
@click.option("--prefix", default=DEFAULT_PREFIX, help="With --redis: the workers' prefix.")
def command(
    file: Path, only: tuple[str, ...], api: "Api", data: Path | None, redis: RedisSettings, prefix: str
) -> None:
    """Save profiles, with all that they have learned.

    It reads a running `serve` or any worker; or with --data a stopped `serve`; or with --redis the workers' last
    snapshots. FILE is replaced only by a complete export.
    """
    from starsieve.disk import replacing
    from starsieve_agents.pipeline.exports import read_export

    source = strongest("url", "data", "redis")
    with replacing(file) as output, working("Exporting"):
        if source == "data" and data:
            on_folder(data, lambda backend: _from_backend(backend, only, output))
        elif source == "redis":
            _from_redis(redis, prefix, only, output)
        else:
            with api.stream("GET", "/api/export", params={"profile": only}) as response:
                output.writelines(response.iter_bytes())
        count = sum(1 for _ in read_export(output))
    note(f"Exported {counted(count, 'profile')} to {file}")


async def _from_backend(backend: "Backend", only: tuple[str, ...], output: IO[bytes]) -> None:
    from starsieve_agents.pipeline.exports import export_profiles

    async for piece in await export_profiles(backend, only or None):
        output.write(piece)


def _from_redis(redis: RedisSettings, prefix: str, only: tuple[str, ...], output: IO[bytes]) -> None:
    from starsieve import Filter, InvalidInput
    from starsieve_agents.pipeline.exports import Exported, ExportWriter, check_known, definition_of
    from starsieve_agents.worker.shards.backup import stored_profiles

    writer, found, trial = ExportWriter(), set(), Filter()
    output.write(writer.start())
    for profile_id, parts in stored_profiles(redis, prefix):
        if not only or profile_id in only:
            found.add(profile_id)
            try:
                definition_of(Exported(profile_id, parts), trial)
            except InvalidInput as error:
                raise InvalidInput(
                    f"the snapshot in Redis is damaged, and a worker may recover it at its start: {error}"
                ) from None
            output.write(writer.profile(profile_id, parts))
    check_known(only, found)
    output.write(writer.end())
