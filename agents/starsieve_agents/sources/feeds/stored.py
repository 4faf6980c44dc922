"""What the registry holds about the feeds that the server polls. The API writes sources, and the leader the rest."""

from msgspec import Struct

from starsieve_agents.pipeline.registry.base import Table
from starsieve_agents.sources.feeds.polling import Memory


class FeedSource(Struct, kw_only=True, omit_defaults=True):
    url: str
    every: float
    title: str | None = None
    articles: bool = False
    encoding: str | None = None
    owner: str | None = None
    shared_with: list[str] = []
    added: float  # a source that is deleted and added again starts afresh
    asked: float  # when it was last saved, or a poll was asked for: either makes it due


class PollState(Struct, kw_only=True, omit_defaults=True):
    added: float  # the source's, as of the last poll
    asked: float = 0
    memory: Memory
    title: str | None = None  # the feed's own
    documents: int = 0
    last_success: float | None = None
    next_poll: float = 0
    failures: int = 0  # in a row
    error: str | None = None


SOURCES = Table("sources", FeedSource)
POLLS = Table("source-polls", PollState)


def state_of(source: FeedSource, stored: PollState | None) -> PollState:
    return stored if stored and stored.added == source.added else PollState(added=source.added, memory=Memory())
