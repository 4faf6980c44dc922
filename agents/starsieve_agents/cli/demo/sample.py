"""The sample stream and its profiles."""

from importlib.resources import files
from typing import Any

import orjson

HERE = files("starsieve_agents.cli.demo")
QUERY_PROFILE = {"id": "strikes", "query": 'strike AND (rail OR port) NOT "called off"'}
GERMAN_PROFILE = {"id": "strom", "query": "Strom lang:de"}

Story = dict[str, Any]


def stories() -> list[Story]:
    return _read("stories.jsonl")


def german_stories() -> list[Story]:
    return _read("german.jsonl")


def profiles() -> list[dict[str, Any]]:
    return list(orjson.loads(HERE.joinpath("profiles.json").read_bytes()))


def _read(name: str) -> list[Story]:
    return [orjson.loads(line) for line in HERE.joinpath(name).read_bytes().splitlines()]
