"""Profiles from a JSON, JSON Lines, TOML or YAML file."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from starsieve.errors import InvalidInput
from starsieve.messages import Profile
from starsieve_agents.sources.files.json_records import json_values
from starsieve_agents.sources.files.lines import FENCE
from starsieve_agents.sources.files.sources import text_of

LIST_FIELDS = ("examples", "counter_examples", "must", "must_not", "always")
CHOICE_FIELDS = ("rule", "favour", "emit")


def read_profiles(*paths: Path) -> list[Profile]:
    """A file holds one profile, a list, or a table by id; alone or under `profiles`. All must be valid."""
    profiles: dict[str, Profile] = {}
    for path in paths:
        try:
            entries = [entry for value in _load(path) for entry in _entries(value)]
            if not entries:
                raise InvalidInput("the file holds no profiles")
            for number, entry in enumerate(entries, start=1):
                profile = as_profile(entry, number)
                if profiles.setdefault(profile.id, profile) is not profile:
                    raise InvalidInput(f"two profiles have the id {profile.id!r}")
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"{path}: {' '.join(str(error).split())}") from None
    return list(profiles.values())


def _load(path: Path) -> Iterator[Any]:
    text = re.sub(f"(?m)^{FENCE}.*", "", text_of(path))
    suffix = path.suffix.lower()
    if suffix == ".toml":
        try:
            yield tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise InvalidInput(f"not valid TOML: {error}") from None
    elif suffix in (".json", ".jsonl", ".ndjson") or (suffix not in (".yaml", ".yml") and text.lstrip()[:1] in "{["):
        yield from (value for _, value in json_values(text))
    else:
        from starsieve_agents.sources.files.yaml_values import load_yaml

        yield from load_yaml(text)


def _entries(value: Any) -> list[Any]:
    if isinstance(value, dict) and value.keys() in ({"profiles"}, {"profile"}):
        (value,) = value.values()
    if isinstance(value, dict) and "id" not in value and all(isinstance(item, dict) for item in value.values()):
        return [{"id": name, **fields} for name, fields in value.items()]
    return value if isinstance(value, list) else [] if value is None else [value]


def as_profile(entry: Any, number: int = 1) -> Profile:
    """Forgives what is natural in a hand-written file: letter case, a number in quotes, one phrase for a list."""
    from starsieve.profiles.definitions import check_profile

    if not isinstance(entry, dict):
        raise InvalidInput(f"profile {number} must be a table of fields, such as id and keywords")
    fields = {str(name).strip().lower().replace("-", "_"): value for name, value in entry.items() if value is not None}
    if type(fields.get("id")) is int:
        fields["id"] = str(fields["id"])
    fields |= {name: [fields[name]] for name in LIST_FIELDS if isinstance(fields.get(name), str)}
    fields |= {name: fields[name].strip().lower() for name in CHOICE_FIELDS if isinstance(fields.get(name), str)}
    try:
        # to_builtins spells TOML's dates as ISO 8601.
        return check_profile(msgspec.convert(msgspec.to_builtins(fields), Profile, strict=False))
    except (InvalidInput, msgspec.ValidationError) as error:
        raise InvalidInput(f"profile {fields.get('id', number)!r}: {error}") from None
