"""Applies journal entries to one filter, for some of the shards. It has no clock and no transport."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import blake2b
from typing import Any

from msgspec import Struct

from starsieve.errors import StarsieveError, UnknownDocument
from starsieve.filtering.engine import Changes, Filter
from starsieve.messages import Decision, DocumentId
from starsieve.text.pages import Page
from starsieve_agents.pipeline import journal
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.deciding.waiting import PER_PROFILE, WaitingFeedback, WaitingJudgement
from starsieve_agents.pipeline.journal import Arrived, Entry, Headers, Judged, Marks, Original, pack, unpack
from starsieve_agents.pipeline.ports import Decided, Parts

# The decider's own state travels as one more part of the common state and of each profile, so it moves with them.
OWN_PART = "@decider"


def shard_of(profile_id: str, shard_count: int) -> int:
    return int.from_bytes(blake2b(profile_id.encode(), digest_size=8).digest()) % shard_count


def engine_parts(parts: Mapping[str, bytes]) -> Parts:
    """Stored parts without the decider's own: what `Filter` and an export take."""
    return {name: part for name, part in parts.items() if name != OWN_PART}


class _ProfileState(Struct):
    created: float | None
    waiting: list[WaitingJudgement]


class Decider:
    """Not thread-safe. After any exception its state is unknown: restore it."""

    def __init__(self, sieve: Filter, shards: Iterable[int] = (0,), shard_count: int = 1) -> None:
        self.sieve, self.shards, self.shard_count = sieve, set(shards), shard_count
        self.marks = Marks()
        self.edits = 0  # rises whenever a profile is put, imported or deleted
        self.waiting = WaitingFeedback()
        self._shard_of: dict[str, int] = {}  # the profiles held here
        self._created: dict[str, float] = {}
        self._changed: set[str] = set()
        self._outputs: defaultdict[int, Decided] = defaultdict(Decided)
        self._now = 0.0

    def apply(self, entry: Entry) -> dict[int, Decided]:
        """Returns the output by shard, for the shards that have any."""
        self._now = entry.time
        batch: list[Arrived] = []
        for event in self.marks.fresh(entry):
            if isinstance(event, Arrived):
                batch.append(event)
                if self.waiting and str(event.page.id) in self.waiting:
                    self._decide(batch)
                    for held in self.waiting.of_document(str(event.page.id)):
                        self._learn(held)
            else:
                self._decide(batch)
                self._change(event)
        self._decide(batch)
        return self._take_outputs()

    def refuse(self, shard: int, refusal: journal.Rejected, time: float) -> dict[int, Decided]:
        """A dead letter, if the shard is one of this decider's."""
        self._now = time
        if shard in self.shards:
            self._refuse(shard, refusal.cause, refusal.original)
        return self._take_outputs()

    def _take_outputs(self) -> dict[int, Decided]:
        outputs, self._outputs = self._outputs, defaultdict(Decided)
        return dict(outputs)

    def _decide(self, batch: list[Arrived]) -> None:
        """Empties the batch."""
        if not batch:
            return
        traces = {(event.page.id, event.page.source): event.trace for event in batch if event.trace}
        pages = [event.page for event in batch]
        analyses = [event.analysis for event in batch if event.analysis]
        decisions = self.sieve.process(pages, analyses if len(analyses) == len(pages) else None)
        self._publish(decisions, {page.id: page for page in pages}, traces)
        batch.clear()

    def _publish(
        self, decisions: list[Decision], pages: Mapping[DocumentId, Page], traces: Mapping[Any, Headers]
    ) -> None:
        for decision in decisions:
            output, doc_id = self._outputs[self._shard_of[decision.profile_id]], decision.doc_id
            output.decisions.append(decision)
            if page := pages.get(doc_id) or self.sieve.document(doc_id):
                output.pages[doc_id] = page
            if traces and (trace := traces.get((doc_id, decision.source))):
                output.traces[decision.id] = trace

    def _change(self, event: journal.Event) -> None:
        self.edits += isinstance(event, journal.EDITS)
        match event:
            case journal.ProfilePut(profile, sent) if self.owns(profile.id):
                if profile.id not in self._shard_of:
                    self._register(profile.id, _ProfileState(sent, []))
                # Ingest has checked it, but perhaps by the rules of an earlier version.
                self._publish(self.sieve.put_profile(profile, lenient=True), {}, {})
            case journal.ProfileImported(profile_id, parts) if self.owns(profile_id):
                self.sieve.adopt(parts)
                self._register(profile_id, _ProfileState(None, []))
            case journal.ProfileDeleted(profile_id) if profile_id in self._shard_of:
                for held in self.waiting.of_profile(profile_id):
                    self._give_up(held, f"the profile {profile_id!r} was deleted before the document came")
                self.sieve.delete_profile(profile_id)
                self._unregister(profile_id)
            case Judged(feedback) if self.owns(feedback.profile_id):
                self._judge(event)
            case journal.Erased(doc_id):
                self.sieve.erase(doc_id)
                for held in self.waiting.of_document(str(doc_id)):
                    self._stop_waiting(held.judged)
            case journal.Rejected(cause, original) if 0 in self.shards:
                self._refuse(0, cause, original)
            case journal.Tick():
                for held in [held for held in self.waiting if held.deadline <= self._now]:
                    self._give_up(
                        held, f"the document {held.judged.feedback.doc_id!r} never came, or is no longer held"
                    )

    def _judge(self, judged: Judged) -> None:
        profile_id = judged.feedback.profile_id
        shard = shard_of(profile_id, self.shard_count)
        if profile_id not in self._shard_of:
            self._refuse(shard, f"no profile has the id {profile_id!r}", judged.original)
        elif judged.sent is not None and judged.sent < self._created.get(profile_id, judged.sent):
            self._refuse(shard, f"the feedback is older than the profile {profile_id!r}", judged.original)
        else:
            self._learn(WaitingJudgement(judged, self._now + judged.wait))

    def _learn(self, held: WaitingJudgement) -> None:
        judged, given = held.judged, held.judged.feedback
        try:
            self.sieve.feedback(
                given.profile_id, given.doc_id, given.relevant, document=judged.page, scope=given.scope, by=given.by
            )
        except UnknownDocument:
            self._changed.add(given.profile_id)
            if oldest := self.waiting.add(held):
                self._give_up(oldest, f"more than {PER_PROFILE:,} judgements were waiting for their documents")
        except StarsieveError as error:
            self._give_up(held, str(error))
        else:
            self._stop_waiting(judged)

    def _stop_waiting(self, judged: Judged) -> None:
        if self.waiting.remove(judged):
            self._changed.add(judged.feedback.profile_id)

    def _give_up(self, held: WaitingJudgement, cause: str) -> None:
        self._stop_waiting(held.judged)
        self._refuse(self._shard_of[held.judged.feedback.profile_id], cause, held.judged.original)

    def _refuse(self, shard: int, cause: str, original: Original) -> None:
        self._outputs[shard].dead_letters.append(DeadLetter.of(cause, self._now, original))

    def owns(self, profile_id: str) -> bool:
        return shard_of(profile_id, self.shard_count) in self.shards

    def profile_counts(self) -> dict[int, int]:
        counts = Counter(self._shard_of.values())
        return {shard: counts[shard] for shard in sorted(self.shards)}

    def _register(self, profile_id: str, state: _ProfileState) -> None:
        self._shard_of[profile_id] = shard_of(profile_id, self.shard_count)
        self._changed.add(profile_id)
        if state.created is not None:
            self._created[profile_id] = state.created
        for held in state.waiting:
            self.waiting.add(held)

    def _unregister(self, profile_id: str) -> None:
        for held in self.waiting.of_profile(profile_id):
            self.waiting.remove(held.judged)
        del self._shard_of[profile_id]
        self._created.pop(profile_id, None)
        self._changed.discard(profile_id)

    # Saved state: the same calls and shapes as the filter's.

    @classmethod
    def restore(
        cls,
        common: Mapping[str, bytes],
        profiles: Mapping[str, Mapping[str, bytes]],
        shards: Iterable[int] = (0,),
        shard_count: int = 1,
        **options: Any,
    ) -> "Decider":
        """With no parts, a new decider. The options are the filter's."""
        learned = {profile_id: engine_parts(parts) for profile_id, parts in profiles.items()}
        decider = cls(Filter.restore(engine_parts(common), learned, **options), shards, shard_count)
        if common:
            decider.marks = unpack(common[OWN_PART], Marks)
        for profile_id, parts in profiles.items():
            decider._register(profile_id, unpack(parts[OWN_PART], _ProfileState))
        decider._changed.clear()
        return decider

    def changes(self) -> Changes:
        """What has changed since the last call."""
        changes = self.sieve.changes()
        changes.common[OWN_PART] = pack(self.marks)
        for profile_id in self._changed:
            changes.profiles[profile_id] = {**(changes.profiles.get(profile_id) or {}), **self._own_part(profile_id)}
        self._changed.clear()
        return changes

    def copy(self, profile_ids: Collection[str] | None = None) -> "Decider":
        """With these profiles, or with all."""
        chosen = self._shard_of if profile_ids is None else profile_ids
        profiles = {name: self.sieve.profile_parts(name) | self._own_part(name) for name in chosen}
        common = self.sieve.common_parts() | {OWN_PART: pack(self.marks)}
        return Decider.restore(common, profiles, self.shards, self.shard_count)

    @contextmanager
    def without(self, profile_ids: Iterable[str]) -> Iterator[None]:
        """These profiles miss what is applied meanwhile."""
        absent = {profile_id: self.sieve.profile_parts(profile_id) for profile_id in profile_ids}
        for profile_id in absent:
            self.sieve.delete_profile(profile_id)
        yield
        for parts in absent.values():
            self.sieve.resume(parts)

    def _own_state(self, profile_id: str) -> _ProfileState:
        return _ProfileState(self._created.get(profile_id), self.waiting.of_profile(profile_id))

    def _own_part(self, profile_id: str) -> Parts:
        return {OWN_PART: pack(self._own_state(profile_id))}

    def join(self, other: "Decider") -> None:
        """Take over the shards of a decider at the same journal position, whose `changes` have just been taken."""
        self.shards |= other.shards
        self.sieve.merge(other.sieve)
        for profile_id in other._shard_of:
            self._register(profile_id, other._own_state(profile_id))
        self._changed -= other._shard_of.keys()

    def release(self, shard: int) -> None:
        """Give up a shard. What is stored of it stays."""
        self.shards.discard(shard)
        for profile_id in [profile_id for profile_id, home in self._shard_of.items() if home == shard]:
            self.sieve.release(profile_id)
            self._unregister(profile_id)
