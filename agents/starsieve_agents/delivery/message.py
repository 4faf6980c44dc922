"""One message to one destination, before it takes the form of its channel."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from starsieve.messages import Decision
from starsieve_agents.delivery.batches import Batch, Stories, Story
from starsieve_agents.delivery.links import Link
from starsieve_agents.delivery.stored import Destination
from starsieve_agents.delivery.text import counted, headline, one_line

NAMED_PROFILES = 3


@dataclass
class Message:
    id: str  # the same when it is sent again
    time: float
    name: str  # the destination's id
    destination: Destination
    batch: Batch

    @cached_property
    def stories(self) -> list[Story]:
        """The best, best first."""
        return self.batch.best(self.destination.best) if isinstance(self.batch, Stories) else []

    @property
    def count(self) -> int:
        """Of stories, shown or not."""
        return self.batch.count if isinstance(self.batch, Stories) else len(self.batch)

    @property
    def profiles(self) -> list[str]:
        return list(dict.fromkeys(story.lead.profile_id for story in self.stories))

    @property
    def topic(self) -> str:
        """The profiles, or the destination if they are too many to name."""
        if not 0 < len(self.profiles) <= NAMED_PROFILES:
            return self.name
        *others, last = (one_line(profile, 40) for profile in self.profiles)
        return f"{', '.join(others)} and {last}" if others else last

    @property
    def subject(self) -> str:
        if not self.stories:
            return f"A test from starsieve to {self.name}"
        if self.destination.digest:
            return f"Your {self.topic} digest: {counted(self.count, 'story', 'stories')}"
        more = f" (and {self.count - 1:,} more)" if self.count > 1 else ""
        return f"{self.topic}: {one_line(headline(self.stories[0].lead), 120)}{more}"

    @property
    def local_time(self) -> datetime:
        digest = self.destination.digest
        return datetime.fromtimestamp(self.time, ZoneInfo(digest.zone) if digest else UTC)

    def judging_link(self, decision: Decision) -> str:
        link = Link(self.name, decision.profile_id, decision.doc_id, self.time)
        return f"{self.destination.link_base}/judge/{link.token(self.destination.link_key)}"
