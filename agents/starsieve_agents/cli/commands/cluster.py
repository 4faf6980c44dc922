"""`starsieve cluster`: the topics of a set of pages."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from starsieve.mfrc.names import METHODS
from starsieve_agents.cli.input_options import input_options
from starsieve_agents.cli.output.options import json_option
from starsieve_agents.cli.reports.options import OUTPUT_FILE, check_outputs, clusters_option, report_option, view_option

if TYPE_CHECKING:
    from starsieve_agents.sources.files.reader import Reader


@click.command()
@clusters_option
@click.option("--method", type=click.Choice(METHODS), default=METHODS[0], help="The others are the MFRC paper's.")
@view_option
@click.option("--seed", type=click.IntRange(0), default=0, help="The same seed gives the same clusters.")
@click.option(
    "--assignments",
    type=OUTPUT_FILE,
    metavar="FILE",
    help="Write each page's cluster: CSV if FILE ends in .csv, else JSON Lines; - prints them in place of the topics.",
)
@report_option
@json_option
@input_options
def command(
    reader: "Reader",
    k: int | None,
    method: str,
    views: tuple[str, ...],
    seed: int,
    assignments: Path | None,
    report: Path | None,
    as_json: bool,
) -> None:
    """Cluster pages into topics. Without --clusters it chooses how many."""
    printed = assignments == Path("-")
    check_outputs([*reader.paths], None if printed else assignments, report)
    from starsieve.mfrc.clustering import cluster_pages
    from starsieve_agents.cli.output.progress import counted, working
    from starsieve_agents.cli.output.rows import write_json_lines
    from starsieve_agents.cli.reports import topics

    if not (pages := list(reader.pages())):
        raise click.ClickException("there are no pages to cluster")
    with working(f"Clustering {counted(len(pages), 'page')}"):
        clustering = cluster_pages(pages, k, seed, method, views)
    if report:
        topics.write_topics_report(clustering, report, reader.paths, method)
    if printed:
        write_json_lines(topics.assignments(clustering))
        return
    if assignments:
        topics.write_assignments(clustering, assignments)
    topics.show_topics(clustering, as_json)
