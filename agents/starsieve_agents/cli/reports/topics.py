"""The results of `starsieve cluster`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from starsieve.mfrc.clustering import Clustering
from starsieve.mfrc.topics import heading
from starsieve.windows.messages import TYPICAL_PAGES, TypicalPage
from starsieve_agents.cli.output.rows import show_rows, wants_table
from starsieve_agents.cli.output.spreadsheet import write_csv
from starsieve_agents.cli.reports.pages import write_report

LISTED_PAGES = 200  # of each topic, in the HTML report
ASSIGNMENT_COLUMNS = ("id", "cluster", "keywords", "title", "url")


def show_topics(clustering: Clustering, as_json: bool) -> None:
    rows = _topic_rows(clustering, TYPICAL_PAGES)
    if wants_table(as_json):
        rows = [row | {"typical": row["typical"][0].title, "views": _shares(row["views"])} for row in rows]
    views = ["views"] if len(clustering.view_weights) > 1 else []
    show_rows(rows, ["cluster", "size", "keywords", "typical", *views], as_json=as_json)


def assignments(clustering: Clustering) -> Iterator[dict[str, Any]]:
    """One row for each page, in the order of the input."""
    for page, label in zip(clustering.pages, clustering.labels, strict=True):
        values = page.id, label, clustering.topics[label].keywords, heading(page), page.url
        yield dict(zip(ASSIGNMENT_COLUMNS, values, strict=True))


def write_assignments(clustering: Clustering, path: Path) -> None:
    if path.suffix.lower() == ".csv":
        write_csv(path, assignments(clustering), ASSIGNMENT_COLUMNS)
    else:
        path.write_bytes(msgspec.json.Encoder().encode_lines(assignments(clustering)))


def write_topics_report(clustering: Clustering, path: Path, sources: Sequence[Path], method: str) -> None:
    topics = _topic_rows(clustering, LISTED_PAGES)
    write_report(path, "topics.html", sources, topics=topics, pages=len(clustering.pages), method=method)


def _topic_rows(clustering: Clustering, typical: int) -> list[dict[str, Any]]:
    return [
        {
            "cluster": topic.label,
            "size": topic.size,
            "keywords": topic.keywords,
            "typical": [
                TypicalPage(page.id, heading(page), page.url)
                for page in (clustering.pages[row] for row in topic.members[:typical])
            ],
            "views": topic.views,
        }
        for topic in clustering.topics
    ]


def _shares(views: dict[str, float]) -> str:
    return ", ".join(f"{name} {share:.0%}" for name, share in views.items() if share >= 0.005)
