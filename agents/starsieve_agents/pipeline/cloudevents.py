"""CloudEvents 1.0: the JSON format, and the binary mode of the Kafka and HTTP bindings."""

from base64 import b64decode
from collections.abc import Mapping
from email.message import Message
from email.utils import unquote as unquoted
from typing import Any
from urllib.parse import unquote

import orjson

from starsieve.errors import InvalidInput

PREFIXES = ("ce_", "ce-")  # on Kafka, and over HTTP
HTML = ("text/html", "application/xhtml+xml")


def attributes(headers: Mapping[str, bytes]) -> dict[str, Any]:
    """Those of an event in binary mode. For any other record there are none."""
    if not any(f"{prefix}specversion" in headers for prefix in PREFIXES):
        return {}
    text = {name.lower(): (value or b"").decode(errors="replace") for name, value in headers.items()}
    if text.get("content-type", "").lower().startswith("application/cloudevents"):  # structured after all
        return {}
    found = {name[3:]: header_text(name, value) for name, value in text.items() if name.startswith(PREFIXES)}
    return found | ({"datacontenttype": text["content-type"]} if "content-type" in text else {})


def is_text_event(headers: Mapping[str, bytes]) -> bool:
    """Whether the body under these headers is one text, however much it may look like JSON."""
    return _is_text(attributes(headers).get("datacontenttype"))


def header_text(name: str, value: str | None) -> str | None:
    """Over HTTP an attribute is percent-encoded, and may stand in quotes."""
    return unquote(unquoted(value)) if value and name.startswith("ce-") else value


def is_event(record: Mapping[str, Any]) -> bool:
    return "specversion" in record and ("data" in record or "data_base64" in record)


def fields_in(event: Mapping[str, Any]) -> dict[str, Any]:
    """An event's data as a message's fields. Text stands for a document."""
    data, content_type = event.get("data"), event.get("datacontenttype")
    if event.get("data_base64") is not None:
        try:
            data = data_in(b64decode(event["data_base64"], validate=True), content_type)
        except InvalidInput:
            raise
        except (ValueError, TypeError) as error:
            raise InvalidInput(f"the CloudEvent's `data_base64` is not Base64: {error}") from None
    if isinstance(data, str):
        return {"html" if _parsed(content_type).get_content_type() in HTML else "text": data}
    if not isinstance(data, dict):
        raise InvalidInput("a CloudEvent must hold text or a JSON object as its data")
    return data


def data_in(body: bytes, content_type: object) -> Any:
    """Text if the content type says so, and otherwise JSON."""
    parsed = _parsed(content_type)
    kind, charset = parsed.get_content_type(), parsed.get_content_charset("utf-8")
    is_text = _is_text(content_type)
    try:
        text = body.decode(charset).removeprefix("\ufeff")
        return text if is_text else orjson.loads(text)
    except (ValueError, LookupError) as error:
        wanted = f"text in {charset}" if is_text else "JSON"
        raise InvalidInput(f"the CloudEvent's data, of type {kind}, is not {wanted}: {error}") from None


def _is_text(content_type: object) -> bool:
    kind = _parsed(content_type).get_content_type()
    return kind in HTML or (kind.startswith("text/") and not kind.endswith("json"))


def _parsed(content_type: object) -> Message:
    parsed = Message()
    parsed["content-type"] = str(content_type or "application/json")
    return parsed
