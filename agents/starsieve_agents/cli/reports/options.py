"""The options that `cluster` and `evaluate` share."""

from pathlib import Path

import click

from starsieve.mfrc.names import MOST_CLUSTERS

OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


def check_outputs(inputs: list[Path], *outputs: Path | None) -> None:
    """Before the long work, so that a slip of the hand costs neither time nor an input file."""
    taken = {path.resolve() for path in inputs}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise click.UsageError(f"{path} is already an input or an output of this command")
        if not path.parent.is_dir():
            raise click.UsageError(f"cannot write {path}: there is no folder {path.parent}")
        taken.add(path.resolve())


report_option = click.option("--report", type=OUTPUT_FILE, metavar="FILE", help="Write a self-contained HTML report.")
view_option = click.option(
    "--view",
    "views",
    metavar="NAME",
    multiple=True,
    help="Cluster by this view: content, url, anchors, title or one of your own. Repeatable.  [default: all]",
)
clusters_option = click.option(
    "--clusters", "-k", "--k", "k", type=click.IntRange(1, MOST_CLUSTERS), help="The number of clusters."
)
