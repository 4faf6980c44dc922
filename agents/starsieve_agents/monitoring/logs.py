"""Logs on standard error, as text or JSON Lines, with every secret masked."""

import json
import logging
from collections.abc import Callable
from datetime import UTC, datetime
from functools import wraps
from typing import Any

import click

from starsieve_agents.connections.secret import redact

LEVELS = ("debug", "info", "warning", "error")
OWN_LOGGERS = ("starsieve", "starsieve_agents")


class TextFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": redact(record.getMessage()),
        }
        if record.exc_info:
            line["exception"] = redact(self.formatException(record.exc_info))
        return json.dumps(line)


def configure_logging(level: str = "info", as_json: bool = False) -> None:
    """Other libraries log one step more quietly than starsieve, and never at debug: there they print credentials."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if as_json else TextFormatter())
    own = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(level=min(own + 10, logging.ERROR), handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in OWN_LOGGERS:
        logging.getLogger(name).setLevel(own)


def log_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command --log-level and --log-format, and set logging up before it runs."""

    @click.option("--log-level", type=click.Choice(LEVELS, case_sensitive=False), default="info", show_default=True)
    @click.option("--log-format", type=click.Choice(("text", "json")), default="text", show_default=True)
    @wraps(command)
    def logged(*arguments: Any, log_level: str, log_format: str, **values: Any) -> Any:
        configure_logging(log_level, as_json=log_format == "json")
        return command(*arguments, **values)

    return logged
