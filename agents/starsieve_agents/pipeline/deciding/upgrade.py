"""After an upgrade, the replay decides again what the last version has published, and may decide it differently.

Readers got what was published, so that is what the profiles must remember as delivered.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable

import msgspec
from msgspec import Struct

from starsieve.filtering.engine import Filter
from starsieve.messages import Decision, DocumentId
from starsieve_agents.pipeline.history import History
from starsieve_agents.pipeline.journal import Arrived, Event, ProfilePut


class _Published(Struct):
    profile_id: str
    doc_id: DocumentId
    relevant: bool
    score: float
    backfill: bool = False


class EarlierDeliveries:
    def __init__(self, history: History) -> None:
        """Blocks."""
        self._by_document: defaultdict[str, list[_Published]] = defaultdict(list)
        self._backfilled: defaultdict[str, list[_Published]] = defaultdict(list)
        for items in history.decisions.pages():
            for one in (msgspec.json.decode(item.json, type=_Published) for item in items):
                if one.relevant:
                    self._by_document[str(one.doc_id)].append(one)
                    if one.backfill:
                        self._backfilled[one.profile_id].append(one)

    def overrule(
        self, sieve: Filter, events: list[Event], decisions: Iterable[Decision], published: Callable[[str], bool]
    ) -> None:
        """Call it after the events. `published` says for which profiles their output is out."""
        for decision in decisions:
            earlier = self._by_document.get(str(decision.doc_id), ())
            if published(decision.profile_id) and all(one.profile_id != decision.profile_id for one in earlier):
                sieve.set_delivered(decision.profile_id, decision.doc_id, None)
        for event in events:
            if isinstance(event, Arrived):
                due = [one for one in self._by_document.get(str(event.page.id), ()) if not one.backfill]
            else:
                due = self._backfilled.get(event.profile.id, []) if isinstance(event, ProfilePut) else []
            for one in due:
                if published(one.profile_id):
                    sieve.set_delivered(one.profile_id, one.doc_id, one.score)

    def remind(self, sieve: Filter) -> None:
        """For profiles that have lost their own record of them."""
        for deliveries in self._by_document.values():
            for one in deliveries:
                sieve.set_delivered(one.profile_id, one.doc_id, one.score)
