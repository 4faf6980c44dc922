"""The topics of one deployment: their names, and the settings that they are created with."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from starsieve.errors import InvalidInput
from starsieve.messages import limits

DEFAULT_PREFIX = "starsieve"
DEFAULT_SHARDS = 8
PARTITIONS = 8  # of the documents and decisions topics: the most workers or readers that can share one
DAY_MS = 24 * 3600 * 1000
# What producers and consumers must allow: the largest record, with room for its envelope.
MESSAGE_BYTES = 2 * limits.RECORD_BYTES
# The record limits that a new topic asks for, in turn. Hosted Kafka often stops at the second.
RECORD_LIMITS = (MESSAGE_BYTES, 8 * 2**20)
LEGAL_NAME = re.compile(r"[A-Za-z0-9._-]{1,249}")


@dataclass(frozen=True)
class TopicPlan:
    """A topic as it is created when missing."""

    name: str
    role: str
    partitions: int
    settings: dict[str, str] = field(default_factory=dict)
    exact: bool = False  # an existing topic must have this many partitions
    large: bool = False  # it carries users' records whole, so the broker's own limit on their size is the last resort

    def choices(self) -> list[dict[str, str]]:
        """The settings to ask for, the best first."""
        limits = RECORD_LIMITS if self.large else ()
        return [*(self.settings | {"max.message.bytes": str(limit)} for limit in limits), self.settings]


@dataclass(frozen=True)
class Topics:
    """Make one with `named`. The consumer group is the prefix; other groups and transactional ids start `PREFIX-`."""

    prefix: str
    documents: tuple[str, ...]
    profiles: str
    feedback: str
    decisions: str
    clusters: str
    dead_letters: str
    journal: str
    history: str
    shards: str  # the changelog of the Faust table: it stays empty, and its partitions are the shards

    @classmethod
    def named(cls, prefix: str = DEFAULT_PREFIX, documents: Sequence[str] = (), **overrides: str | None) -> "Topics":
        """`PREFIX.ROLE` for each topic that is not overridden."""
        roles = ("profiles", "feedback", "decisions", "clusters", "dead_letters", "journal", "history", "shards")
        names = {role: f"{prefix}.{role.replace('_', '-')}" for role in roles}
        names |= {role: name for role, name in overrides.items() if name}
        inputs = tuple(dict.fromkeys(documents)) or (f"{prefix}.documents",)
        every = [*inputs, *names.values()]
        for name in (prefix, *every):
            if not LEGAL_NAME.fullmatch(name):
                raise InvalidInput(f"{name!r} cannot name a topic: use up to 249 letters, digits, '.', '_' and '-'")
            if every.count(name) > 1:
                raise InvalidInput(f"the topic {name} is given two roles")
        return cls(prefix, inputs, **names)

    def plan(self, shards: int = DEFAULT_SHARDS) -> list[TopicPlan]:
        compacted = {"cleanup.policy": "compact"}
        return [
            *(TopicPlan(name, "documents", PARTITIONS, large=True) for name in self.documents),
            TopicPlan(self.profiles, "profiles", 1, compacted, large=True),
            TopicPlan(self.feedback, "feedback", 1, large=True),
            TopicPlan(self.decisions, "decisions", PARTITIONS, large=True),
            TopicPlan(self.clusters, "clusters", 1, large=True),
            TopicPlan(self.dead_letters, "dead-letters", 1, large=True),
            TopicPlan(self.journal, "journal", 1, _kept_for(days=7), exact=True),
            TopicPlan(self.history, "history", 1, _kept_for(days=14), exact=True),
            TopicPlan(self.shards, "shards", shards, compacted, exact=True),
        ]


def _kept_for(days: int) -> dict[str, str]:
    retention = {"cleanup.policy": "delete", "retention.ms": str(days * DAY_MS), "retention.bytes": "-1"}
    return retention | {"message.timestamp.type": "CreateTime"}  # an erasure covers the records up to its time
