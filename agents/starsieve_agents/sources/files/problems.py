"""What a reader tells its caller: the records that it passed over, and what it noticed about the rest."""

import shlex
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from starsieve.errors import InvalidInput

SHOWN = 1000  # beyond this, the cause is the same mistake again
Remedy = Literal["encoding", "text", "format", "date order", "date count", "time", "column"]


class Mendable(InvalidInput):
    """The user can set it right. How, the caller says: a command has options, and a page has a form."""

    def __init__(self, cause: str, remedy: Remedy, rule: str = "") -> None:
        super().__init__(cause)
        self.remedy, self.rule = remedy, rule


class Problem(Struct):
    place: str
    cause: str


class Problems:
    """Keeps the first of each kind, and counts every record that was skipped."""

    def __init__(self, remedies: Mapping[Remedy, str] | None = None) -> None:
        self._remedies = remedies or {}  # `{}` in one stands for the rule of the mapping that would help
        self.count = 0
        self.skipped: list[Problem] = []
        self.notices: list[Problem] = []

    def report(self, place: str, cause: str | Exception) -> None:
        self.count += 1
        self._keep(self.skipped, place, cause)

    def notice(self, place: str, cause: str | Exception) -> None:
        self._keep(self.notices, place, cause)

    def absorb(self, other: "Problems", file: str, shown_as: str) -> None:
        self.count += other.count
        for kept, found in ((self.skipped, other.skipped), (self.notices, other.notices)):
            for problem in found:
                self._keep(kept, problem.place.replace(file, shown_as), problem.cause)

    def summary(self) -> str:
        shown = f" (the first {SHOWN:,} are shown)" if self.count > SHOWN else ""
        return f"{self.count:,} record{'' if self.count == 1 else 's'} could not be used{shown}"

    def show(self, problem: Problem) -> None:
        """For a caller that tells the user at once."""

    def _keep(self, kept: list[Problem], place: str, cause: str | Exception) -> None:
        if len(kept) < SHOWN:
            if isinstance(cause, Mendable) and cause.remedy in self._remedies:
                cause = f"{cause}: {self._remedies[cause.remedy].format(shlex.quote(cause.rule))}"
            kept.append(Problem(place, str(cause)))
            self.show(kept[-1])
