"""The decisions of one message: each of them for a program, or folded into stories for a person."""

import heapq
from dataclasses import dataclass, field

from starsieve.messages import Decision
from starsieve_agents.delivery.text import headline
from starsieve_agents.pipeline.history.feed import Item
from starsieve_agents.pipeline.history.search import Found

OTHER_HEADLINES = 20  # a star may hold several events of one subject, and a count alone would hide them
MOST_STORIES = 20_000  # past it, the weaker half is only counted


class Verbatim:
    """Every decision as it is, up to a size."""

    def __init__(self, most_bytes: int) -> None:
        self.items: list[Item] = []
        self.size, self._most_bytes = 0, most_bytes

    def __len__(self) -> int:
        return len(self.items)

    def add(self, item: Item) -> bool:
        """False if it has no room for it."""
        if fits := not self.items or self.size + len(item.json) < self._most_bytes:
            self.items.append(item)
            self.size += len(item.json) + 1
        return fits


@dataclass
class Story:
    """The deliveries of one star. The one with the best score leads."""

    lead: Decision
    repeats: int = 0
    others: list[Decision] = field(default_factory=list)  # the repeats whose headlines differ

    def add(self, decision: Decision) -> None:
        self.repeats += 1
        if decision.score > self.lead.score:
            self.lead, decision = decision, self.lead
        others = {headline(one): one for one in [*self.others, decision]}
        others.pop(headline(self.lead), None)
        self.others = list(others.values())[:OTHER_HEADLINES]


class Stories:
    """Deliveries by star. What a profile turned down is left out."""

    def __init__(self) -> None:
        self.deliveries = 0
        self._stories: list[Story] = []
        self._dropped = 0
        self._by_name: dict[tuple[str, str], Story] = {}  # by profile, and a member's or a centre's document id
        self._by_decision: dict[str, Story] = {}

    def __len__(self) -> int:
        return self.deliveries

    @property
    def count(self) -> int:
        return len(self._stories) + self._dropped

    def add(self, item: Item) -> bool:
        decision = Found.of(item).decision
        if not decision.relevant:
            return True
        own, centre = ((decision.profile_id, str(doc_id)) for doc_id in (decision.doc_id, decision.star.center))
        # A star's centre changes as it grows, so a story is known by every member and centre that it has had.
        original = decision.duplicate_of and self._by_decision.get(decision.duplicate_of)
        if story := original or self._by_name.get(centre) or self._by_name.get(own):
            story.add(decision)
        else:
            self._stories.append(story := Story(decision))
        self._by_decision[decision.id] = self._by_name[own] = story
        self._by_name.setdefault(centre, story)
        if decision.duplicate_of:
            self._by_decision.setdefault(decision.duplicate_of, story)
        self.deliveries += 1
        if len(self._stories) > MOST_STORIES:
            self._keep(self.best(MOST_STORIES // 2))
        return True

    def best(self, count: int) -> list[Story]:
        return heapq.nlargest(count, self._stories, key=lambda story: (story.lead.score, story.repeats))

    def _keep(self, stories: list[Story]) -> None:
        kept = set(map(id, stories))
        self._dropped += len(self._stories) - len(stories)
        self._stories = stories
        self._by_name = {name: story for name, story in self._by_name.items() if id(story) in kept}
        self._by_decision = {name: story for name, story in self._by_decision.items() if id(story) in kept}


Batch = Verbatim | Stories
