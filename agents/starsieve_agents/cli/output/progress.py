"""Progress and notes, on standard error. Bars and spinners show only on a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar

from starsieve_agents.cli.output.terminal import error_console, printable

Item = TypeVar("Item")

_stops: list[Callable[[], None]] = []  # of the bars on show


class Report(Protocol):
    def __call__(self, done: float, detail: str = "") -> None: ...


def note(text: str) -> None:
    if sys.stderr.isatty():
        error_console().out(printable(text))
    else:
        print(printable(text), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def working(label: str, total: float | None = None) -> Iterator[Report]:
    """Shows a bar, which pulses if there is no total. Gives a function that takes the amount done."""
    if not sys.stderr.isatty():
        yield lambda done, detail="": None
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    label_column, detail_column = (
        TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[detail]}")
    )
    columns = (label_column, BarColumn(), TaskProgressColumn(), detail_column, TimeElapsedColumn())
    with Progress(*columns, console=error_console(), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(printable(label), total=total, detail="")
        _stops.append(progress.stop)
        try:
            yield lambda done, detail="": progress.update(task, completed=done, detail=detail)
        finally:
            _stops.remove(progress.stop)


def hide_bars() -> None:
    for stop in reversed(_stops):
        stop()


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    with working(label, total) as report:
        for done, item in enumerate(items):
            report(done, f"{done:,}")
            yield item


def warm_up_engine() -> None:
    """Load the engine's kernels, and say so if they have to be compiled first."""
    from starsieve.filtering.engine import warm_up

    warm_up(lambda: note("Compiling the engine. This happens once after installing, and takes up to a minute."))
