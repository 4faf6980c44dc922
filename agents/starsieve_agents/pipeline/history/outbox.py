"""Decisions for readers that must get every one, however far behind they are: the destinations."""

import asyncio
from collections.abc import Collection, Mapping
from typing import NamedTuple, Protocol

from starsieve_agents.pipeline.history.decisions import DecisionFeed
from starsieve_agents.pipeline.history.feed import Item


class Stretch(NamedTuple):
    items: list[Item]
    reached: int  # read on after this position
    expired: bool = False  # some decisions before these are no longer stored


class Outbox(Protocol):
    """A position is the same in every process, and outlasts them. Any call may raise Unavailable."""

    async def end(self) -> int:
        """The position after every decision so far."""

    async def read(self, profiles: Collection[str] | None, after: int, up_to: int) -> Stretch:
        """The next decisions of these profiles, or of all. It may stop short, even with none."""

    async def hold(self, positions: Mapping[str, int]) -> None:
        """Say after which position each profile's decisions are still needed."""


class FeedOutbox:
    def __init__(self, feed: DecisionFeed) -> None:
        self._feed = feed

    async def end(self) -> int:
        return await asyncio.to_thread(self._feed.end)

    async def read(self, profiles: Collection[str] | None, after: int, up_to: int) -> Stretch:
        if not self._feed.may_have(profiles, after):
            return Stretch([], up_to)
        items = await asyncio.to_thread(self._feed.owed, profiles, after, up_to)
        return Stretch(items, items[-1].position if items else up_to)

    async def hold(self, positions: Mapping[str, int]) -> None:
        await asyncio.to_thread(self._feed.hold, positions)
