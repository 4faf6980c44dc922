"""A table's cells are all text. This gives the numbers, lists and objects in them their types."""

import re
import unicodedata
from typing import Any

import orjson

from starsieve.errors import InvalidInput
from starsieve_agents.sources.files.names import Names
from starsieve_agents.sources.files.problems import Mendable

# Not with a leading zero, and not so long that a float would round it: those are codes.
NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,2})?")
POINT_DECIMAL = re.compile(r"-?[1-9]\d{0,2}([, '’]\d{3})+(\.\d+)?")
COMMA_DECIMAL = re.compile(r"-?(\d+|[1-9]\d{0,2}([. ]\d{3})+),\d+|-?[1-9]\d{0,2}(\.\d{3}){2,}")
EITHER_WAY = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")
UNSETTLED = {(".", ";"), (",", "\t"), (",", "|")}  # a mark in a number, and the separator of cells
PYTHON_LIST = re.compile(r"\[\s*('[^']*'\s*,?\s*)*\]")  # as pandas writes a list


def typed_fields(fields: dict[str, Any], separator: str) -> dict[str, Any]:
    """A document's fields from a row's. Columns such as meta.lang and views.visitors join their objects."""
    parts: dict[str, dict[str, Any]] = {"meta": {}, "views": {}}
    for parent, values in parts.items():
        if isinstance(fields.get(parent), dict):  # put together by the mapping
            values.update(fields[parent])
    for name, cell in fields.items():
        if "." in name and cell is not None and (part := Names.part_of_object(name)):
            parts[part[0]].setdefault(part[1], cell)
    typed = {
        "meta": _object(fields, "meta") | {name: _scalar(cell, separator) for name, cell in parts["meta"].items()},
        "views": _object(fields, "views") | {name: items_in(cell) for name, cell in parts["views"].items()},
        "anchors": items_in(fields.get("anchors")),
    }
    return fields | {name: value for name, value in typed.items() if value}


def items_in(value: Any) -> list[str]:
    """A list; or one cell with a list in brackets, or with items between `|`, `;` or `,`."""
    if isinstance(value, str):
        value = _json(value) if value.startswith("[") else value
    if isinstance(value, str):
        separator = next((mark for mark in "|;" if mark in value), ",")
        value = re.findall("'([^']*)'", value) if PYTHON_LIST.fullmatch(value) else value.split(separator)
    items = value if isinstance(value, list) else [value]
    return [text for item in items if item is not None and (text := str(item).strip())]


def number_in(cell: str, separator: str = ",") -> int | float | None:
    """Spreadsheets that separate cells by semicolons write a decimal comma: that settles most of 1,234 and 1.234."""
    text = unicodedata.normalize("NFKC", cell)
    if (mark := EITHER_WAY.fullmatch(text)) and (mark[1], separator) in UNSETTLED:
        raise InvalidInput(f"the number {cell} is ambiguous: write it without a thousands mark, or with four decimals")
    if POINT_DECIMAL.fullmatch(text) and not (separator == ";" and COMMA_DECIMAL.fullmatch(text)):
        text = re.sub("[, '’]", "", text)
    elif COMMA_DECIMAL.fullmatch(text):
        text = re.sub("[. ]", "", text).replace(",", ".")
    return orjson.loads(text) if text.isascii() and NUMBER.fullmatch(text) else None


def _scalar(cell: Any, separator: str) -> Any:
    if not isinstance(cell, str):
        return cell
    if cell.startswith(("[", "{")):
        return _json(cell)
    number = number_in(cell, separator)
    return {"true": True, "false": False}.get(cell.lower(), cell) if number is None else number


def _object(fields: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(cell := fields.get(name), str):
        return {}
    if not isinstance(value := _json(cell), dict):
        raise Mendable(f"the column `{name}` must hold a JSON object", "column", f"{name}=")
    return value


def _json(cell: str) -> Any:
    try:
        return orjson.loads(cell)
    except orjson.JSONDecodeError:
        return cell
