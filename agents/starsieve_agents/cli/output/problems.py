"""Bad input, told on standard error as it is met."""

from starsieve_agents.cli.output.progress import note
from starsieve_agents.sources.files.problems import Problem, Problems, Remedy

REMEDIES: dict[Remedy, str] = {
    "encoding": "name the file's with --encoding, such as cp1252 or utf-16",
    "text": "to read a column or key as the text, add --map {}",
    "format": "say how to read it with --format, such as --format text, --format html or --format feed",
    "date order": "give --dates day-first or --dates month-first",
    "date count": "give --dates spreadsheet or --dates epoch",
    "time": "write it like 2024-01-31T09:30:00Z, or leave it out with --map time=",
    "column": "--map {} leaves it out",
}
# For a file that an option names, which takes no options of its own.
PLAIN_REMEDIES: dict[Remedy, str] = {
    "encoding": "save the file as UTF-8",
    "text": "call the column or key with the text `text`",
    "time": "write it like 2024-01-31T09:30:00Z",
    "date order": "write it like 2024-01-31",
    "date count": "write it like 2024-01-31",
}


class ToldProblems(Problems):
    def show(self, problem: Problem) -> None:
        note(f"{problem.place}: {problem.cause}")
