"""What the operator decides about the dashboard."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class DashboardSettings:
    libraries: Path | None = None
    allow_private_fetch: bool = False
    searxng: str | None = field(default=None, repr=False)  # it may hold a password
