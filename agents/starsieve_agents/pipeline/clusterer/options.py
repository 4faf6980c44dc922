"""The command-line options for windows."""

import re

import click

from starsieve.mfrc.names import MOST_CLUSTERS
from starsieve.windows.rules import WindowRules
from starsieve_agents.connections.options import bundle, option

DURATION = re.compile(r"(\d+(?:\.\d+)?) ?([smhd]?)")
UNIT_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}
DEFAULTS = WindowRules()


def _seconds(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if found := DURATION.fullmatch(text.strip().lower()):
        return float(found[1]) * UNIT_SECONDS[found[2]]
    raise click.BadParameter(f"{text!r} is not a duration such as 90s, 10m, 2h or 1d")


def _rules(
    wanted: bool, seconds: float, hop: float | None, max_pages: int, min_pages: int, k: int | None
) -> WindowRules | None:
    return WindowRules(seconds, hop, max_pages, min_pages, k) if wanted else None


window_options = bundle(
    "windows",
    _rules,
    wanted=option("--clustering/--no-clustering", default=True, help="Cluster windows of pages into topics."),
    seconds=option(
        "--window",
        "window_seconds",
        metavar="DURATION",
        default=f"{DEFAULTS.seconds / 60:g}m",
        callback=_seconds,
        help="The time that a window spans.",
    ),
    hop=option("--window-hop", metavar="DURATION", callback=_seconds, help="Close a window this often: they overlap."),
    max_pages=option(
        "--window-pages", type=click.IntRange(1), default=DEFAULTS.max_pages, help="A window closes early when full."
    ),
    min_pages=option(
        "--window-min-pages",
        type=click.IntRange(1),
        default=DEFAULTS.min_pages,
        help="In a backlog, a window with fewer pages joins the next.",
    ),
    k=option("--clusters", type=click.IntRange(1, MOST_CLUSTERS), help="Clusters in a window.  [default: chosen]"),
)
