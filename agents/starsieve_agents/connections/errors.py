"""Errors in talking to a server."""

from starsieve.errors import StarsieveError
from starsieve_agents.connections.secret import redact


class ServerError(StarsieveError):
    """A server cannot be reached or has refused a request. The message is one line, without secrets."""

    def __init__(self, message: str) -> None:
        super().__init__(" ".join(redact(message).split()))
