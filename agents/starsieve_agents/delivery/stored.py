"""What the registry holds about destinations. The API writes them, and the leader how far each has got."""

from datetime import datetime, time, timedelta
from typing import Annotated, Literal, get_args
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct

from starsieve_agents.pipeline.registry.base import Table

WEBHOOK_BYTES = 1_000_000  # what nginx takes by default

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


class Digest(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """When a digest is sent: at a time of day in an IANA time zone, on some days or on all."""

    at: Annotated[str, Meta(pattern=r"^([01]?[0-9]|2[0-3])(:[0-5][0-9]){0,2}$")]
    zone: str = "UTC"
    days: list[Day] = []

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.zone)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{self.zone!r} is not a time zone such as Europe/Berlin") from None

    def next_after(self, moment: float) -> float:
        """When the clocks change, an hour that is skipped comes an hour later, and one that repeats counts once."""
        zone = ZoneInfo(self.zone)
        hour, minute, second, *_ = [*map(int, self.at.split(":")), 0, 0]
        days = (datetime.fromtimestamp(moment, zone).date() + timedelta(ahead) for ahead in range(9))
        wanted = (day for day in days if not self.days or get_args(Day)[day.weekday()] in self.days)
        times = (datetime.combine(day, time(hour, minute, second), zone).timestamp() for day in wanted)
        return next(due for due in times if due > moment)


class Destination(Struct, kw_only=True, omit_defaults=True):
    url: str
    shown: str  # the URL without its secrets
    webhook: bool
    secret: str  # signs webhooks
    link_key: bytes  # signs the links that judge a story
    link_base: str
    profiles: list[str] | None  # None: all
    digest: Digest | None
    best: int
    owner: str | None
    added: float  # one that is deleted and added again starts afresh
    start: int  # the outbox's position then
    saved: float  # no digest is due for a time before this
    asked: float = 0  # when someone last asked that what waits be sent now
    shared_with: list[str] = []


class Pending(Struct):
    """A message that may have gone out. It is made again from the same decisions, under the same id."""

    up_to: int
    time: float


class Standing(Struct, kw_only=True, omit_defaults=True):
    added: float  # the destination's
    position: int  # every decision up to here has been sent
    pending: Pending | None = None
    asked: float = 0  # the last request that was met
    digested: float = 0  # when the last digest was made, or found empty
    most_bytes: int = WEBHOOK_BYTES
    messages: int = 0
    decisions: int = 0
    last_success: float | None = None
    failures: int = 0  # in a row
    failed: float = 0  # when last
    next_attempt: float | None = None
    error: str | None = None
    expired: float | None = None  # when decisions were last found to be gone before they were sent

    @property
    def failing_since(self) -> float | None:
        return self.pending.time if self.pending and self.failures else None

    def next_digest(self, destination: Destination) -> float | None:
        digest = destination.digest
        return digest.next_after(max(self.digested, destination.saved)) if digest else None


DESTINATIONS = Table("destinations", Destination)
STANDINGS = Table("destination-standings", Standing)


def standing_of(destination: Destination, stored: Standing | None) -> Standing:
    if stored and stored.added == destination.added:
        return stored
    return Standing(added=destination.added, position=destination.start)
