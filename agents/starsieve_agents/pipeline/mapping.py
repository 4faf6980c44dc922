"""Reads documents out of users' own message shapes: `text=body.content`, `id=@key`."""

from collections.abc import Iterable, Mapping
from typing import Any

from starsieve.errors import InvalidInput
from starsieve.messages import Document

FIELDS = Document.__struct_fields__
CONTENT = ("title", "text", "html")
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
                    f"the mapping {rule!r} is not FIELD=PATH, where FIELD is one of {', '.join(FIELDS)}, "
                    "meta.NAME or views.NAME"
                )
            self.paths[field] = path
        self.paths = dict(sorted(self.paths.items()))  # `meta` before `meta.NAME`

    def __bool__(self) -> bool:
        return bool(self.paths)

    def apply(self, record: object, outside: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """A document's fields. `outside` holds what lies around the record: `@key`, `@timestamp`, `@header`."""
        fields = payload(record)
        if not self.paths:
            return fields
        assert isinstance(record, dict)
        scope = {**record, **fields, "@event": record, **(outside or {})}
        found = {field: _follow(scope, path) if path else None for field, path in self.paths.items()}
        if not any(value is not None and self.paths[field][0] != "@" for field, value in found.items()):
            # Not the mapped shape: a plain document, as `starsieve send` writes it, keeps its own fields.
            found = {field: value for field, value in found.items() if value is not None or not self.paths[field]}
        document = dict(fields)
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


def payload(record: object) -> dict[str, Any]:
    """The record's fields; for a CloudEvent, those of its data."""
    if not isinstance(record, dict):
        found = "null" if record is None else f"a {type(record).__name__}"
        raise InvalidInput(f"a record must be a JSON object, not {found}")
    if "specversion" not in record or not ("data" in record or "data_base64" in record):
        return record
    if isinstance(data := record.get("data"), str):
        return {"html" if str(record.get("datacontenttype")).startswith("text/html") else "text": data}
    if not isinstance(data, dict):
        raise InvalidInput("a CloudEvent must hold text or a JSON object in `data`")
    return data


def _follow(value: Any, path: str) -> Any:
    if isinstance(value, dict) and path in value:  # a name may itself hold dots, as CSV columns do
        return value[path]
    step, dot, rest = path.partition(".")
    if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
        return _follow(value[int(step)], rest) if dot else value[int(step)]
    return _follow(value[step], rest) if isinstance(value, dict) and step in value else None
