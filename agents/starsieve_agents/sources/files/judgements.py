"""Feedback messages from a file."""

from pathlib import Path

from starsieve.errors import InvalidInput
from starsieve.messages import Feedback, parse
from starsieve_agents.sources.files.json_records import json_values
from starsieve_agents.sources.files.sources import text_of


def read_judgements(path: Path) -> list[Feedback]:
    """All must be valid: their order matters, so none is passed over."""
    judgements = []
    try:
        for line, value in json_values(text_of(path)):
            try:
                judgements.append(parse(value, Feedback))
            except InvalidInput as error:
                raise InvalidInput(f"line {line}: {error}") from None
    except ValueError as error:
        raise InvalidInput(f"{path}: {error}") from None
    return judgements
