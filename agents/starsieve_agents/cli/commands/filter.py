"""`starsieve filter`: documents in, decisions out, with no server."""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from starsieve.kernels.collector import collector_paused
from starsieve_agents.cli.input_options import input_options
from starsieve_agents.cli.output.options import json_option
from starsieve_agents.cli.profile_options import show_notes

if TYPE_CHECKING:
    from starsieve.messages import Profile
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
@click.option("--query", help="Filter by this Boolean query: alone as a profile named `query`, or with --keywords.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Read all, then list each profile's N best in order.")
@json_option
@input_options
def command(
    reader: "Reader",
    profile_files: tuple[Path, ...],
    keywords: str | None,
    query: str | None,
    top: int | None,
    as_json: bool,
) -> None:
    """Filter files, folders or standard input through profiles."""
    if not profile_files and keywords is None and query is None:
        raise click.UsageError("give --profiles FILE, --keywords WORDS or --query QUERY")
    with collector_paused():  # loading makes a great many objects that stay to the end
        from starsieve.filtering.engine import Filter
        from starsieve.messages import Profile
        from starsieve.profiles.definitions import check_profile
        from starsieve_agents.cli.output.decisions import DecisionPrinter
        from starsieve_agents.cli.output.progress import counted, note, track, warm_up_engine
        from starsieve_agents.sources.files.profiles import read_profiles

        warm_up_engine()
        gc.freeze()
    profiles = read_profiles(*profile_files)
    if keywords is not None or query is not None:
        profiles.append(
            check_profile(Profile("query" if keywords is None else "keywords", keywords or "", query=query or ""))
        )
    show_notes(profiles)
    if top:
        _show_best(reader, profiles, top, as_json)
        return
    sieve, printer, documents = Filter(), DecisionPrinter(as_json), 0
    for profile in track(profiles, "Loading profiles", len(profiles)):
        sieve.put_profile(profile)
    for batch in reader.batches():
        printer.show(sieve.process([record.page for record in batch]))
        documents += len(batch)
    if sys.stderr.isatty():
        note(f"{counted(printer.count, 'decision')} from {counted(documents, 'document')}.")


def _show_best(reader: "Reader", profiles: list["Profile"], top: int, as_json: bool) -> None:
    """The profiles are fitted after the whole input has passed, and so know its terms and its topics."""
    from msgspec.structs import asdict, replace

    from starsieve.filtering.engine import Filter
    from starsieve_agents.cli.output.rows import show_rows

    pages = list({str(record.page.id): record.page for batch in reader.batches() for record in batch}.values())
    sieve, rows = Filter(), []
    sieve.process(pages)
    for profile in profiles:
        sieve.put_profile(replace(profile, backfill=False))
        rows += [{"profile_id": profile.id} | asdict(each) for each in sieve.rank(profile.id, top, documents=pages)]
    show_rows(rows, ["profile_id", "score", "doc_id", "title"], as_json=as_json)
