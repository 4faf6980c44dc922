"""The decisions of one message: each of them for a program, or folded into stories for a person."""

import heapq
from dataclasses import dataclass, field

from starsieve.messages import Decision
from starsieve_agents.delivery.folding import Folding
from starsieve_agents.delivery.text import headline
from starsieve_agents.pipeline.history.feed import Item
from starsieve_agents.pipeline.history.search import Found

OTHER_HEADLINES = 20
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
    """The deliveries that tell one story. The one with the best score leads."""

    first: Decision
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
    """Deliveries by story. What a profile turned down is left out."""

    def __init__(self) -> None:
        self.deliveries = 0
        self._stories: dict[str, Story] = {}  # by the id of the first telling
        self._dropped = 0
        self._folding = Folding()

    def __len__(self) -> int:
        return self.deliveries

    @property
    def count(self) -> int:
        return len(self._stories) + self._dropped

    def add(self, item: Item) -> bool:
        decision = Found.of(item).decision
        if not decision.relevant:
            return True
        first = self._folding.add(decision)
        if story := self._stories.get(first.id):
            story.add(decision)
        else:
            self._stories[first.id] = Story(first, lead=decision)
        self.deliveries += 1
        if len(self._stories) > MOST_STORIES:
            self._keep(self.best(MOST_STORIES // 2))
        return True

    def best(self, count: int) -> list[Story]:
        return heapq.nlargest(count, self._stories.values(), key=lambda story: (story.lead.score, story.repeats))

    def _keep(self, stories: list[Story]) -> None:
        self._dropped += len(self._stories) - len(stories)
        self._stories = {story.first.id: story for story in stories}
        self._folding = Folding(story.first for story in stories)


Batch = Verbatim | Stories
