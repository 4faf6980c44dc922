"""Routes that a reader's lists need: search of the recent documents, highlights, folds, and the state of the thumbs."""

import asyncio
from contextlib import suppress
from typing import Annotated

from litestar import get, post
from litestar.params import FromQuery, JSONBody
from msgspec import Meta, Struct

from starsieve.errors import UnknownProfile
from starsieve.filtering.engine import Filter
from starsieve.messages import Decision, DocumentId, Profile, ProfileId, Time, limits
from starsieve.query.conditions import Conditions, compile_conditions
from starsieve.query.explaining import Search, Span, highlights
from starsieve.query.mistakes import InvalidCondition
from starsieve.text.pages import Page
from starsieve_agents.delivery.batches import MOST_STORIES
from starsieve_agents.delivery.folding import Folding
from starsieve_agents.http.access.edits import version_of
from starsieve_agents.http.access.ownership import caller_of
from starsieve_agents.http.access.profiles import readable
from starsieve_agents.http.access.roles import Need
from starsieve_agents.http.api.common import AnyRequest, Items, Limit, TheBackend
from starsieve_agents.pipeline.questions import AboutProfile, Question

SEARCHED_AT_ONCE = 256
SNIPPET, BEFORE_MATCH = 240, 80  # characters
SHOWN_CHARACTERS = 200_000

Shown = Annotated[str, Meta(max_length=SHOWN_CHARACTERS)]


class Query(Struct, forbid_unknown_fields=True):
    query: Annotated[str, Meta(max_length=limits.QUERY_CHARACTERS)]


class Passage(Struct):
    title: Shown = ""
    text: Shown = ""


class Passages(Query):
    passages: Annotated[list[Passage], Meta(max_length=1000)]


class Highlights(Struct):
    """Spans count Unicode code points."""

    title: list[Span]
    text: list[Span]


class QueryCheck(Struct, omit_defaults=True):
    problem: str | None = None
    position: int | None = None
    notes: list[str] = []


class Hit(Struct):
    doc_id: DocumentId
    title: str
    snippet: str
    url: str | None
    time: Time | None


class Standing(Struct):
    version: str
    query: str
    deliveries: int
    judgements: list[tuple[DocumentId, bool]]


class GetStanding(AboutProfile[Standing]):
    def answer(self, sieve: Filter) -> Standing:
        summary = sieve.summary(self.profile_id)
        judgements = [(one.doc_id, one.relevant) for one in sieve.judgements(self.profile_id)]
        version = version_of(sieve.profile(self.profile_id))
        return Standing(version, summary.query, summary.deliveries, judgements)


class SearchRecent(Question[list[Hit]]):
    query: str
    limit: int

    def answer(self, sieve: Filter) -> list[Hit]:
        latest: dict[str, Page] = {}
        for page in reversed(sieve.recent_pages()):
            latest.setdefault(str(page.id), page)
        pages, search, found = list(latest.values()), Search(self.query), list[Page]()
        for start in range(0, len(pages), SEARCHED_AT_ONCE):
            piece = pages[start : start + SEARCHED_AT_ONCE]
            found += [page for page, matches in zip(piece, search.matches(piece), strict=True) if matches]
            if len(found) >= self.limit:
                break
        conditions = _conditions(self.query)
        return [Hit(one.id, one.title, _snippet(conditions, one), one.url, one.time) for one in found[: self.limit]]


@get("/api/recent", needs=Need.READ, tags=["Dashboard"])
async def search_recent(backend: TheBackend, q: FromQuery[str] = "", limit: Limit = 50) -> Items[Hit]:
    """The recent documents that match a query, delivered or not, newest first."""
    await asyncio.to_thread(_conditions, q)  # a mistake is told without holding up the filter
    return Items(await backend.ask(SearchRecent(None, q, limit)))


@post("/api/query-check", status_code=200, sync_to_thread=True, needs=Need.READ, tags=["Dashboard"])
def check_query(data: JSONBody[Query]) -> QueryCheck:
    """A query's first mistake, with its position, or else notes on how it is read."""
    try:
        return QueryCheck(notes=list(_conditions(data.query).notes))
    except InvalidCondition as error:
        return QueryCheck(str(error), error.position)


@post("/api/highlights", status_code=200, sync_to_thread=True, needs=Need.READ, tags=["Dashboard"])
def highlight(data: JSONBody[Passages]) -> list[Highlights]:
    """Where a query's words stand in each passage."""
    conditions = _conditions(data.query)
    return [Highlights(*highlights(conditions, Page("", one.title, one.text))) for one in data.passages]


@post("/api/folds", status_code=200, sync_to_thread=True, needs=Need.READ, tags=["Dashboard"])
def fold(data: JSONBody[Annotated[list[Decision], Meta(max_length=MOST_STORIES)]]) -> list[str]:
    """For each of these decisions, given oldest first, the id of the one that first told its story."""
    return [first.id for first in map(Folding().add, data)]


@post("/api/standings", status_code=200, needs=Need.READ, tags=["Dashboard"])
async def standings(
    request: AnyRequest, backend: TheBackend, data: JSONBody[Annotated[list[ProfileId], Meta(max_length=1000)]]
) -> dict[str, Standing]:
    """The version and the judgements of each of these profiles that exists."""
    found = {}
    for profile_id in await readable(backend, caller_of(request), set(data)) or ():
        with suppress(UnknownProfile):
            found[profile_id] = await backend.ask(GetStanding(profile_id))
    return found


def _conditions(query: str) -> Conditions:
    return compile_conditions(Profile("search", query=query))


def _snippet(conditions: Conditions, page: Page) -> str:
    spans = highlights(conditions, page)[1] if conditions else []
    start = page.text.rfind(" ", 0, max(0, spans[0][0] - BEFORE_MATCH)) + 1 if spans else 0
    if spans and spans[0][1] > start + SNIPPET:  # a script without spaces
        start = max(0, spans[0][0] - BEFORE_MATCH)
    return "…" * (start > 0) + page.text[start : start + SNIPPET] + "…" * (start + SNIPPET < len(page.text))


ROUTES = [search_recent, check_query, highlight, fold, standings]
