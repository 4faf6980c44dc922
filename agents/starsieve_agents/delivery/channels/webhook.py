"""Webhooks, signed by the Standard Webhooks scheme."""

import asyncio
import secrets
from base64 import b64decode, b64encode
from datetime import UTC, datetime
from typing import Any

import msgspec
from standardwebhooks import Webhook

from starsieve.errors import InvalidInput
from starsieve_agents.connections.fetch import ErrorStatus, Fetcher, web_url
from starsieve_agents.connections.private import Refused
from starsieve_agents.delivery.batches import Verbatim
from starsieve_agents.delivery.message import Message

ANSWER_SECONDS = 30
SECRET_PREFIX = "whsec_"
SHORTEST_SECRET = 16


def new_secret() -> str:
    return SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()


def checked_secret(secret: str) -> str:
    try:
        text = secret.removeprefix(SECRET_PREFIX).rstrip("=")
        if len(b64decode(text + "=" * (-len(text) % 4), validate=True)) >= SHORTEST_SECRET:
            return secret
    except ValueError:
        pass
    raise InvalidInput(f"a `secret` is {SECRET_PREFIX} and then at least {SHORTEST_SECRET} bytes in Base64")


async def send(fetcher: Fetcher, message: Message) -> None:
    body, now = _body(message), datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "webhook-id": message.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(message.destination.secret).sign(message.id, now, body),
    }
    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            answer = await fetcher.post(web_url(message.destination.url, credentials=True), body, headers)
    except TimeoutError:
        raise Refused(f"no answer within {ANSWER_SECONDS} s") from None
    if not answer.is_success:
        raise ErrorStatus(answer)


def _body(message: Message) -> bytes:
    body: dict[str, Any] = {
        "type": "test" if not message.batch else "decisions" if isinstance(message.batch, Verbatim) else "digest",
        "timestamp": datetime.fromtimestamp(message.time, UTC),
        "destination": message.name,
    }
    if isinstance(message.batch, Verbatim):
        body["decisions"] = [msgspec.Raw(item.json) for item in message.batch.items]
    else:
        body["decisions"] = [story.lead for story in message.stories]
        body["repeats"] = {story.lead.id: story.repeats for story in message.stories}
        body["stories"] = message.count
    return msgspec.json.encode(body)
