"""Questions to a reader at a terminal, one at a time: each answer changes which is worth asking next."""

from collections.abc import Callable
from typing import Any

import click

from starsieve_agents.cli.output.progress import note
from starsieve_agents.cli.output.terminal import printable

REPLIES = ("y", "yes", "n", "no", "s", "skip", "u", "undo", "q", "quit")
MOST_LISTED = 1000  # by the API


def ask_in_turn(
    questions: Callable[[int], list[dict[str, Any]]], judge: Callable[[Any, bool | None], object], limit: int
) -> int:
    """Gives the number of answers that stand. Each is saved at once, so leaving early loses nothing."""
    answered: list[Any] = []
    skipped: set[Any] = set()
    while len(answered) < limit:
        listed = questions(min(len(skipped) + 1, MOST_LISTED))
        if (question := next((each for each in listed if each["doc_id"] not in skipped), None)) is None:
            note("No recent document is left to ask about.")
            break
        reply = _reply_to(question, f"{len(answered) + 1} of {limit}")
        if reply == "q":
            break
        if reply == "s":
            skipped.add(question["doc_id"])
        elif reply != "u":
            judge(question["doc_id"], reply == "y")
            answered.append(question["doc_id"])
        elif answered:
            judge(answered.pop(), None)
    return len(answered)


def _reply_to(question: dict[str, Any], count: str) -> str:
    click.secho(f"\n{count}: {printable(question['title'] or str(question['doc_id']))}", bold=True)
    for line in filter(None, (question["snippet"], question["url"])):
        click.echo(printable(line))
    prompt = "Relevant? [y]es, [n]o, [s]kip, [u]ndo, [q]uit"
    try:
        return str(click.prompt(prompt, type=click.Choice(REPLIES, case_sensitive=False), show_choices=False))[0]
    except click.Abort:  # the end of the input, or Ctrl-C
        return "q"
