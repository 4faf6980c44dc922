"""The sample stream and its profiles."""

from importlib.resources import files
from typing import Any

import orjson

HERE = files("starsieve_agents.cli.demo")


def stories() -> list[dict[str, Any]]:
    return [orjson.loads(line) for line in HERE.joinpath("stories.jsonl").read_bytes().splitlines()]


def profiles() -> list[dict[str, Any]]:
    return list(orjson.loads(HERE.joinpath("profiles.json").read_bytes()))
