"""The demo's destination: a daily e-mail that can be previewed and judged from, but that goes nowhere."""

import secrets
import time
from datetime import UTC, datetime

from starsieve_agents.delivery.channels.webhook import new_secret
from starsieve_agents.delivery.stored import DESTINATIONS, Destination, Digest
from starsieve_agents.pipeline.backend import Backend

NAME = "daily-digest"
PREVIEW = f"/api/destinations/{NAME}/preview"


async def add_destination(backend: Backend, url: str) -> None:
    now = time.time()
    destination = Destination(
        url="mailto://mail.invalid?from=demo@example.org&to=reader@example.org",  # no host can have this name
        shown="mailto:reader@example.org",
        webhook=False,
        secret=new_secret(),
        link_key=secrets.token_bytes(),
        link_base=url,
        profiles=None,
        digest=Digest(f"{datetime.fromtimestamp(now, UTC):%H}:00"),  # just past, so it is not due until tomorrow
        best=10,
        owner=None,
        added=now,
        start=await backend.history.outbox.end(),
        saved=now,
    )
    await backend.registry.put(DESTINATIONS, {NAME: destination})
