"""`starsieve filter`: documents in, decisions out, with no server."""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from starsieve.kernels.collector import collector_paused
from starsieve_agents.cli.input_options import input_options
from starsieve_agents.cli.output.options import json_option

if TYPE_CHECKING:
    from starsieve_agents.sources.files.reader import Reader


@click.command()
@click.option(
    "--profiles",
    "profile_files",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="A file of profiles: JSON, TOML or YAML. Repeatable.",
)
@click.option("--keywords", help="Filter by these words, as a profile named `keywords`.")
@json_option
@input_options
def command(reader: "Reader", profile_files: tuple[Path, ...], keywords: str | None, as_json: bool) -> None:
    """Filter files, folders or standard input through profiles."""
    if not profile_files and keywords is None:
        raise click.UsageError("give --profiles FILE or --keywords WORDS")
    with collector_paused():  # loading makes a great many objects that stay to the end
        from starsieve.filtering.engine import Filter
        from starsieve.messages import Profile
        from starsieve_agents.cli.output.decisions import DecisionPrinter
        from starsieve_agents.cli.output.progress import counted, note, track, warm_up_engine
        from starsieve_agents.sources.files.profiles import read_profiles

        warm_up_engine()
        gc.freeze()
    profiles = read_profiles(*profile_files) + ([] if keywords is None else [Profile("keywords", keywords)])
    sieve, printer, documents = Filter(), DecisionPrinter(as_json), 0
    for profile in track(profiles, "Loading profiles", len(profiles)):
        sieve.put_profile(profile)
    for batch in reader.batches():
        printer.show(sieve.process([record.page for record in batch]))
        documents += len(batch)
    if sys.stderr.isatty():
        note(f"{counted(printer.count, 'decision')} from {counted(documents, 'document')}.")
