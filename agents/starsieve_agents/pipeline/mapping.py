"""Reads documents out of users' own message shapes: `text=body.content`, `id=@key`."""

from collections.abc import Iterable, Mapping
from typing import Any

from starsieve.errors import InvalidInput
from starsieve.messages.fields import CONTENT, FIELDS, STANDS_FOR, folded
from starsieve.messages.paths import value_at
from starsieve_agents.pipeline import cloudevents

OBJECTS = ("meta", "views")


class FieldMapping:
    """Rules of the form FIELD=PATH. A field without a rule is read under its own name; `FIELD=` leaves it out."""

    def __init__(self, rules: Iterable[str] = ()) -> None:
        self.paths: dict[str, str] = {}
        for rule in rules:
            field, equals, path = (part.strip() for part in rule.partition("="))
            parent, dot, _ = field.partition(".")
            if not equals or parent not in (OBJECTS if dot else FIELDS):
                raise InvalidInput(
                    f"the mapping {rule!r} is not FIELD=PATH, where FIELD is one of {', '.join(sorted(FIELDS))}, "
                    "meta.NAME or views.NAME"
                )
            self.paths[field] = path
        self.paths = dict(sorted(self.paths.items()))  # `meta` before `meta.NAME`
        self.content_names = frozenset(_first_step(self.paths[field]) for field in CONTENT if self.paths.get(field))
        # What the rules take, or leave out, must not come in again under a usual name.
        left_out = (name for name, field in STANDS_FOR.items() if self.paths.get(field) == "")
        taken = (_first_step(path) for path in self.paths.values())
        self._settled = {*left_out, *self.content_names, *(name for name in taken if name in STANDS_FOR)}

    def __bool__(self) -> bool:
        return bool(self.paths)

    def apply(self, record: object, outside: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """A document's fields. `outside` holds what lies around the record: `@key`, `@timestamp`, `@header`."""
        fields = payload(record)
        if not self.paths:
            return fields
        assert isinstance(record, dict)
        scope = {**record, **fields, "@event": record, **(outside or {})}
        found = {field: value_at(scope, path) if path else None for field, path in self.paths.items()}
        if not any(value is not None and self.paths[field][0] != "@" for field, value in found.items()):
            # Not the mapped shape: a plain document, as `starsieve send` writes it, keeps its own fields.
            found = {field: value for field, value in found.items() if value is not None or not self.paths[field]}
        document = {
            name: value for name, value in fields.items() if name in FIELDS or folded(name) not in self._settled
        }
        for field, value in found.items():
            parent, dot, name = field.partition(".")
            if not dot:
                document[field] = value
            elif value is not None:
                siblings = document.get(parent)
                document[parent] = {**(siblings if isinstance(siblings, dict) else {}), name: value}
        wanted = [f"`{self.paths[field]}`" for field in CONTENT if self.paths.get(field)]
        if wanted and all(document.get(field) is None for field in CONTENT):
            raise InvalidInput(f"the record has nothing at {' or '.join(wanted)}, where the mapping looks for content")
        return document


def _first_step(path: str) -> str:
    return folded(path.partition(".")[0])


def payload(record: object) -> dict[str, Any]:
    """The record's fields; for a CloudEvent, those of its data."""
    if not isinstance(record, dict):
        found = "null" if record is None else f"a {type(record).__name__}"
        raise InvalidInput(f"a record must be a JSON object, not {found}")
    return cloudevents.fields_in(record) if cloudevents.is_event(record) else record
