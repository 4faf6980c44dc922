"""The results of `starsieve evaluate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import structs

from starsieve.evaluation.filtering import Experiment, Trial
from starsieve.evaluation.outcomes import FilterMeasures, learning_curve, mean_measures
from starsieve_agents.cli.output.rows import show_rows
from starsieve_agents.cli.reports.pages import write_report

MEASURES = FilterMeasures.__struct_fields__


def show_trials(trials: Sequence[Trial], as_json: bool) -> None:
    """In JSON Lines, a method's mean is the row whose profile is null."""
    profiles, means = _rows(trials)
    show_rows(profiles, ["profile", "method", *MEASURES], "Each profile", as_json)
    show_rows(means, ["method", *MEASURES[:-2]], "Mean over the profiles", as_json)


def write_trials_report(trials: Sequence[Trial], experiment: Experiment, path: Path, sources: Sequence[Path]) -> None:
    profiles, means = _rows(trials)
    documents = len(experiment.corpus.pages)

    def curves(chosen: Sequence[Trial]) -> dict[str, dict[int, FilterMeasures]]:
        return {
            method: learning_curve([t.outcome for t in chosen if t.method == method], experiment.start, documents)
            for method in dict.fromkeys(trial.method for trial in chosen)
        }

    by_profile: dict[str, list[Trial]] = {}
    for trial in trials:
        by_profile.setdefault(trial.profile_id, []).append(trial)
    write_report(
        path,
        "filtering.html",
        sources,
        experiment=experiment,
        tested=documents - experiment.start,
        means=means,
        rows=profiles,
        curves=curves(trials),
        profile_curves={profile_id: curves(own) for profile_id, own in by_profile.items()},
    )


def _rows(trials: Sequence[Trial]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    profiles = [
        {"profile": t.profile_id, "method": t.method, **structs.asdict(t.outcome.measures()), "threshold": t.threshold}
        for t in sorted(trials, key=lambda trial: trial.profile_id)
    ]
    means = [
        {"profile": None, "method": method, **structs.asdict(measures)}
        for method in dict.fromkeys(trial.method for trial in trials)
        if (measures := mean_measures([trial.outcome for trial in trials if trial.method == method]))
    ]
    return profiles, means
