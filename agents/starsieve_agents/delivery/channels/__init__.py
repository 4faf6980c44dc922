"""The ways a message leaves: as a webhook, as e-mail, or to a chat service."""

from starsieve_agents.connections.fetch import Fetcher
from starsieve_agents.connections.private import Guard
from starsieve_agents.delivery.channels import webhook
from starsieve_agents.delivery.channels.threads import in_own_thread
from starsieve_agents.delivery.message import Message


class Channels:
    def __init__(self, guard: Guard | None) -> None:
        self._guard, self._fetcher = guard, Fetcher(guard)

    async def aclose(self) -> None:
        await self._fetcher.aclose()

    async def send(self, message: Message) -> None:
        """Raises Refused, with a cause that holds no secret."""
        if message.destination.webhook:
            await webhook.send(self._fetcher, message)
        else:
            await in_own_thread(lambda: _notify(message), self._guard)


def _notify(message: Message) -> None:
    from starsieve_agents.delivery.channels import services  # Apprise takes a second to load

    services.send(message)
