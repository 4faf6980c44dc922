"""`starsieve evaluate`: filtering or clustering measures on labelled documents."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from starsieve.evaluation.names import CLUSTERING_METHODS, FILTERING_METHODS
from starsieve_agents.cli.input_options import input_options
from starsieve_agents.cli.output.options import json_option
from starsieve_agents.cli.reports.options import check_outputs, clusters_option, report_option, view_option
from starsieve_agents.connections.options import bundle, option

if TYPE_CHECKING:
    from starsieve.evaluation.labelled import Labelled
    from starsieve_agents.sources.files.reader import Reader

TASKS = {"filtering": FILTERING_METHODS, "clustering": CLUSTERING_METHODS}
LABEL_COLUMNS = ("labels", "label")

filtering_options = bundle(
    "filtering",
    dict,
    protocol=option(
        "--protocol",
        type=click.Choice(("adaptive", "paper")),
        default="adaptive",
        help="Filtering: start from a few examples, or as in the star paper from a fully judged half.",
    ),
    files=option(
        "--profiles",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        multiple=True,
        help="Filtering: test these profiles, each against the label that is its id. Repeatable.",
    ),
    examples=option("--first-examples", type=click.IntRange(0), default=3, help="Filtering: examples to start from."),
    judged=option("--judged", type=click.FloatRange(0, 1), default=1.0, help="Filtering: share of deliveries judged."),
    min_relevant=option(
        "--min-relevant", type=click.IntRange(1), default=1, help="Filtering: skip labels with fewer to find."
    ),
)


@click.command()
@click.option("--task", type=click.Choice(list(TASKS)), default="filtering", help="What to measure.")
@click.option("--labels", "column", metavar="FIELD", help="Where the labels are.  [default: labels, or label]")
@click.option(
    "--method",
    "methods",
    metavar="NAME",
    multiple=True,
    help=f"Repeatable. Filtering: {', '.join(FILTERING_METHODS)}. Clustering: {', '.join(CLUSTERING_METHODS)}."
    "  [default: all]",
)
@filtering_options
@clusters_option
@click.option("--choose-k", is_flag=True, help="Clustering: choose the number of clusters, not one for each class.")
@view_option
@click.option("--seeds", type=click.IntRange(1), default=10, help="Clustering: runs to average.")
@report_option
@json_option
@input_options
def command(
    reader: "Reader",
    task: str,
    column: str | None,
    methods: Sequence[str],
    filtering: dict[str, Any],
    report: Path | None,
    as_json: bool,
    **clustering: Any,
) -> None:
    """Measure filtering or clustering on your own labelled documents."""
    if unknown := [method for method in methods if method not in TASKS[task]]:
        raise click.UsageError(f"the methods for {task} are {', '.join(TASKS[task])}; not {unknown[0]!r}")
    check_outputs([*reader.paths, *filtering["files"]], report)
    corpus, methods = _read(reader, column), list(dict.fromkeys(methods or TASKS[task]))
    if task == "filtering":
        _filtering(corpus, methods, report, reader.paths, as_json, **filtering)
    else:
        _clustering(corpus, methods, report, reader.paths, as_json, **clustering)


def _read(reader: "Reader", column: str | None) -> "Labelled":
    from starsieve.evaluation.labelled import Labelled

    columns = [column] if column else LABEL_COLUMNS
    records = list(reader.records())
    if not records:
        raise click.ClickException("there are no documents to evaluate on")
    corpus = Labelled.of((each.page, [label for name in columns for label in each.labels(name)]) for each in records)
    if not any(corpus.labels):
        fields = ", ".join(records[0].fields)
        raise click.ClickException(f"no document has a label in `{columns[0]}`; give --labels one of: {fields}")
    return corpus


def _filtering(
    corpus: "Labelled",
    methods: Sequence[str],
    report: Path | None,
    sources: Sequence[Path],
    as_json: bool,
    *,
    protocol: str,
    files: Sequence[Path],
    examples: int,
    judged: float,
    min_relevant: int,
) -> None:
    from starsieve.evaluation.filtering import Experiment
    from starsieve.evaluation.replay import SimulatedReader
    from starsieve_agents.cli.output.progress import counted, note, track, warm_up_engine
    from starsieve_agents.cli.reports.scores import show_trials, write_trials_report
    from starsieve_agents.sources.files.profiles import read_profiles

    warm_up_engine()
    if corpus.sorted_by_label:
        note("The documents are sorted by label, which no stream is. They are tested in a shuffled order.")
        corpus = corpus.shuffled()
    profiles = {profile.id: profile for profile in read_profiles(*files)} if files else None
    experiment = Experiment(corpus, protocol, examples, SimulatedReader(judged), profiles, min_relevant)
    if skipped := experiment.skipped:
        names = ", ".join(skipped[:10]) + (", ..." if len(skipped) > 10 else "")
        note(f"Too few documents to test {counted(len(skipped), 'label')}: {names}")
    total = len(experiment.interests)
    trials = [trial for method in methods for trial in track(experiment.run(method), f"Testing {method}", total)]
    if report:
        write_trials_report(trials, experiment, report, sources)
    show_trials(trials, as_json)
    if helped := dict.fromkeys(trial.method for trial in trials if trial.threshold is not None):
        note(f"Thresholds were chosen in hindsight, for each profile, for: {', '.join(helped)}.")


def _clustering(
    corpus: "Labelled",
    methods: Sequence[str],
    report: Path | None,
    sources: Sequence[Path],
    as_json: bool,
    *,
    k: int | None,
    choose_k: bool,
    views: Sequence[str],
    seeds: int,
) -> None:
    from starsieve.evaluation.clustering import ClusteringExperiment, ClusteringScore
    from starsieve_agents.cli.output.progress import track
    from starsieve_agents.cli.output.rows import show_rows
    from starsieve_agents.cli.reports.pages import write_report

    experiment = ClusteringExperiment(corpus, views)
    running = track(methods, "Clustering", len(methods))
    scores = [score for method in running for score in experiment.score(method, seeds, k, choose_k)]
    if report:
        write_report(report, "clustering.html", sources, experiment=experiment, scores=scores, seeds=seeds)
    show_rows(scores, ClusteringScore.__struct_fields__, as_json=as_json)
